"""The tarball and the RPM of `./dev portable`, each in a root that holds nothing else but glibc 2.28."""

import json
import os
import platform
import re
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest
from exporter import Metrics, eventually, get
from rig import BUILD, RIG, ROOT, fattree, host_id, ibsim, run
from screen import on_screen

TOOLS = sorted(path.parent.name for path in ROOT.glob("tools/*/main.cpp"))
VERSION = re.search(r"project\(fabric-inspect VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1]
MACHINE = platform.machine()
TARBALL = BUILD / f"fabric-inspect-{VERSION}-linux-{MACHINE}.tar.gz"
RPM = BUILD / f"fabric-inspect-{VERSION}-1.{MACHINE}.rpm"
DEBIAN_LIBRARIES = Path(f"/usr/lib/{MACHINE}-linux-gnu")


def succeed(*command, **options):
    result = run(*command, **{"timeout": 600, **options})
    assert result.code == 0, result.out + result.err
    return result.out


def toolchain(name):
    return Path(succeed(ROOT / "packaging/toolchain", name, "printenv", "TOOLCHAIN").strip())


@dataclass
class Root:
    folder: Path
    prefix: str  # of the installed tree, as seen inside

    @property
    def tree(self):
        return self.folder / self.prefix.lstrip("/")

    def command(self, *command, env=None, binds=()):
        """With an environment of its own, and the kernel's file systems."""
        options = ["--bind", self.folder, "/", "--dev-bind", "/dev", "/dev", "--proc", "/proc", "--chdir", "/tmp"]
        options += ["--ro-bind", "/sys", "/sys", "--clearenv", "--die-with-parent"]
        for outside, inside in binds:
            options += ["--ro-bind", outside, inside]
        for name, value in {"PATH": f"{self.prefix}/bin", **(env or {})}.items():
            options += ["--setenv", name, value]
        return list(map(str, ["bwrap", *options, *command]))

    def run(self, *command, **options):
        return run(*self.command(*command, **options))


def empty_root(folder):
    sysroot = toolchain("portable") / f"{MACHINE}-conda-linux-gnu/sysroot"
    shutil.copytree(sysroot / "lib64", folder / "lib64", symlinks=True)
    shutil.copytree(sysroot / "usr/lib/locale/C.utf8", folder / "usr/lib/locale/C.utf8")
    (folder / "lib").symlink_to("lib64")
    (folder / "tmp").mkdir()
    assert (folder / "lib64/libc.so.6").resolve().name == "libc-2.28.so"
    return folder


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = empty_root(tmp_path_factory.mktemp("tarball"))
    (folder / "some where").mkdir()
    succeed("tar", "-xf", TARBALL, "-C", folder / "some where")
    return Root(folder, f"/some where/{TARBALL.name.removesuffix('.tar.gz')}")


def rpm(folder, *arguments):
    return succeed("rpm", "--root", folder, "--dbpath", "/var/lib/rpm", *arguments)


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = empty_root(tmp_path_factory.mktemp("rpm"))
    rpm(folder, "--install", "--nodeps", RPM)  # the root's glibc is in no package
    return Root(folder, "/usr")


@pytest.fixture(params=["unpacked", "installed"])
def root(request):
    return request.getfixturevalue(request.param)


def test_every_tool_starts(root):
    for tool in TOOLS:
        result = root.run(tool, "--version", env={"LD_BIND_NOW": "1"})
        assert (result.out, result.err) == (f"{tool} (fabric-inspect) {VERSION}\n", "")


def test_the_demo_is_walked_saved_judged_and_recorded(root):
    assert root.run("ibwalk", "--demo", "--counters", "--json", "-o", "saved.json").code == 0
    succeed("xz", "-f", root.folder / "tmp/saved.json")
    assert re.search(r"Hosts +73\b", root.run("ibwalk", "--from", "saved.json.xz").out)
    assert "rail5" in root.run("ibwalk", "--demo", "--format", "csv").out
    assert root.run("ibdoctor", "--demo", "--watch", 1, "--json").json()["findings"]
    assert "ConnectX" in root.run("ibfw", "query", "--demo").out
    assert "74 hosts" in root.run("ibtop", "--demo", "-b", "-n", 2, "-d", 0.2, "--record", "demo.db").out
    assert "74 hosts" in root.run("ibtop", "--replay", "demo.db", "-b").out


def test_the_exporter_serves(root, tmp_path):
    command, log = root.command("ibmetrics", "--demo", "--listen", "127.0.0.1:0"), tmp_path / "log"
    with log.open("w") as errors, subprocess.Popen(command, stderr=errors) as exporter:
        try:
            address = eventually(lambda: re.search(r"http://(\S+)/metrics", log.read_text()))[1]
            eventually(lambda: get(address, "/healthz")[0] == 200)
            assert Metrics(get(address, "/metrics")[1].decode()).labels("exporter_info", version=VERSION)
        finally:
            exporter.terminate()


def test_a_fabric_under_ibsim_is_what_ibnetdiscover_sees(root, tmp_path):
    rig = [DEBIAN_LIBRARIES / "umad2sim/libumad2sim.so", DEBIAN_LIBRARIES / "libibmad.so.5"]
    with ibsim(fattree(tmp_path, 40, radix=16)) as fabric:
        fabric.console(f"PerformanceSet {host_id(2)}[1] PortCounters.SymbolErrorCounter=4711")
        (root.folder / "tmp/stock").write_text(fabric.run("ibnetdiscover").out)
        env = {name: fabric.env[name] for name in ("SIM_HOST", "IBSIM_SOCKNAME")}
        env |= {"LD_PRELOAD": "/rig/libumad2sim.so", "LD_LIBRARY_PATH": "/rig"}

        def live(*command):
            return root.run(*command, env=env, binds=[(library, f"/rig/{library.name}") for library in rig])

        assert re.search(r"Hosts +40\b", live("ibwalk").out)
        same = live("ibwalk", "diff", "stock")
        assert same.code == 0, same.out + same.err
        assert re.search(r"node00002.*4,?711", live("ibtop", "-b", "-n", 1, "-d", 0.2, "--view", "errors").out)
        guid = host_id(2).strip('"').replace("H-", "0x")
        assert re.search(rf'symbol_error_total{{guid="{guid}".*}} 4711\n', live("ibmetrics", "--once").out)
        assert re.search("4,?711", live("ibdoctor", "--watch", 0).out)
        fabric.console(f"Unlink {host_id(3)}")
        assert "node00003" in live("ibwalk", "diff", "stock").out


@pytest.mark.parametrize("terminfo", ["/usr/share/terminfo", "/lib/terminfo", "/etc/terminfo"])
def test_the_dashboard_finds_the_terminfo_of_the_host(root, terminfo, tmp_path):
    name = "only-in" + terminfo.replace("/", "-")
    entry = root.folder / terminfo.lstrip("/") / "o" / name
    command = root.command("ibtop", "--demo", env={"TERM": name, "LC_ALL": "C.UTF-8"})
    with on_screen(*command, size=(120, 24)) as screen:
        screen.wait_for("is unknown here", 20)
    entry.parent.mkdir(parents=True)
    shutil.copy("/lib/terminfo/x/xterm-256color", entry)
    with on_screen(*command) as screen:
        screen.wait_for("74 hosts(.|\n)*━", 20)
        screen.press("q")
        screen.wait_for("restored", 20)


def test_the_libraries_of_a_loaded_module_do_not_replace_the_bundled_ones(unpacked):
    module = unpacked.folder / "module"
    module.mkdir()
    for library in (unpacked.tree / "lib64/fabric-inspect").iterdir():
        (module / library.name).write_text("another release")
    for tool in TOOLS:
        assert unpacked.run(tool, "--version", env={"LD_LIBRARY_PATH": "/module"}).code == 0


@pytest.fixture(scope="module")
def guest(unpacked, installed, tmp_path_factory):
    """Gives what `ibrtt loopback` and `ibdoctor host` said on a kind of host, with Soft-RoCE as its adapters."""
    if MACHINE != "x86_64":
        pytest.skip("the guest runs this machine's programs, and is an x86-64")
    old = toolchain("old-verbs")
    with_old = {"binds": [(old, old)], "env": {"LD_LIBRARY_PATH": old / "lib"}}
    hosts = {
        "debian": lambda tool, *arguments: [unpacked.tree / "bin" / tool, *arguments],
        "tarball": lambda *command: unpacked.command(*command, **with_old),
        "rpm": lambda *command: installed.command(*command, **with_old),
        "none": unpacked.command,
    }
    commands = [("ibrtt", "loopback", "--json", "-n", 20, "--timeout", 120000), ("ibdoctor", "host", "--json")]
    script = [
        f"{shlex.join(map(str, on_host(*command)))} >{host}.{command[0]} 2>{host}.{command[0]}.err"
        for host, on_host in hosts.items()
        for command in commands
    ]
    folder = tmp_path_factory.mktemp("guest")
    succeed(RIG / "rxe-vm", "sh", "-c", "; ".join([*script, "true"]), cwd=folder, env={"RXE_VM_TIMEOUT": "570"})

    def said(host, tool):
        text = (folder / f"{host}.{tool}").read_text()
        assert text, (folder / f"{host}.{tool}.err").read_text()
        return json.loads(text)

    return said


def checks_that_failed(report):
    return {finding["check"] for finding in report["findings"]}


@pytest.mark.parametrize("host", ["debian", "tarball", "rpm"])
def test_verbs_go_through_the_library_and_providers_of_the_host(guest, host):
    assert [result["count"] for result in guest(host, "ibrtt")["results"]] == [20, 20, 20]
    report = guest(host, "ibdoctor")
    assert "verbs-provider" not in checks_that_failed(report)


def test_a_host_without_libibverbs_is_told_to_install_it(guest):
    assert "verbs-provider" in checks_that_failed(guest("none", "ibdoctor"))


def contents_of(tree):
    return {
        path.relative_to(tree): os.readlink(path) if path.is_symlink() else path.read_bytes()
        for path in tree.rglob("*")
        if not path.is_dir()
    }


def test_nothing_needs_a_newer_glibc_or_names_a_folder_of_this_machine(unpacked):
    programs = {name: data for name, data in contents_of(unpacked.tree).items() if data[:4] == b"\x7fELF"}
    assert len(programs) > len(TOOLS)
    for name, data in programs.items():
        needed = re.findall(r"Name: GLIBC_2\.(\d+)", succeed("readelf", "-V", unpacked.tree / name))
        assert max(map(int, needed), default=0) <= 28, name
        assert bytes(ROOT) not in data and b"/fabric-inspect/portable" not in data, name


def test_the_manual_and_the_completions_are_found(unpacked):
    path = {"PATH": f"{unpacked.tree}/bin:/usr/bin"}
    for page in ROOT.glob("man/*.scd"):
        assert succeed("man", "-w", page.name.split(".")[0], env=path).startswith(str(unpacked.tree))
    for tool in TOOLS:
        for shell, file in {
            "bash": f"bash-completion/completions/{tool}",
            "zsh": f"zsh/site-functions/_{tool}",
        }.items():
            assert (unpacked.tree / "share" / file).read_text() == unpacked.run(tool, "--completion", shell).out


def test_all_that_is_bundled_has_its_notice(unpacked):
    folder = unpacked.tree / "share/licenses/fabric-inspect"
    notice = (folder / "NOTICE").read_text()
    bundled = {path.name for path in (unpacked.tree / "lib64/fabric-inspect").iterdir()}
    assert set(re.findall(r"file: (\S+)", notice)) == bundled - {"libfabric-inspect-verbs.so"}
    assert not any(name.startswith(("libibverbs", "libnl", "libc.", "liblzo")) for name in bundled)
    packages = set(re.findall(r"^(\S+) \S+, from ", notice, re.MULTILINE))
    assert {"cli11", "fmt", "libcsv3", "libstdcxx", "rapidjson"} <= packages
    assert {name for name in packages if not any((folder / name).glob("*"))} == {"libsqlite"}  # in the public domain


def test_the_compiler_of_the_host_builds_the_example_against_the_library(unpacked, tmp_path):
    examples = unpacked.tree / "share/doc/fabric-inspect/docs/examples"
    package = f"-Dfabric-inspect_DIR={unpacked.tree}/lib64/cmake/fabric-inspect"
    succeed("cmake", "-G", "Ninja", "-S", examples, "-B", tmp_path, package)
    succeed("cmake", "--build", tmp_path)
    succeed(unpacked.tree / "bin/ibwalk", "--demo", "--counters", "--json", "-o", tmp_path / "saved.json")
    assert "rail5 port 47: symbol_errors 48211\n" in succeed(tmp_path / "port-errors", tmp_path / "saved.json")
    assert "No such file" in run(tmp_path / "port-errors", tmp_path / "none").err  # an exception crosses over


def test_the_rpm_holds_the_tarball_needs_only_glibc_and_leaves_nothing_behind(unpacked, tmp_path):
    needs = [line for line in succeed("rpm", "-qpR", RPM).splitlines() if not line.startswith("rpmlib(")]
    assert needs == ["libc.so.6(GLIBC_2.28)(64bit)"]
    assert ".so" not in succeed("rpm", "-qp", "--provides", RPM)
    rpm(tmp_path, "--install", "--nodeps", RPM)
    assert contents_of(tmp_path / "usr") == contents_of(unpacked.tree)
    rpm(tmp_path, "--erase", "fabric-inspect")
    assert contents_of(tmp_path / "usr") == {} and not list(tmp_path.rglob("fabric-inspect"))
