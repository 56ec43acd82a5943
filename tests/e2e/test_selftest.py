"""fabric-inspect-selftest, under ibsim and on the stand-in, with nothing on its PATH that an old head node may lack."""

import json
import re
import shlex
import shutil
import signal
import subprocess
import tarfile

import pytest
from exporter import eventually
from rig import BUILD, ROOT, environment, fattree, host_id, ibsim, run, stand_in, switch_id
from test_core import SECRET, write_key_folder

SCRIPT = ROOT / "tools/selftest/fabric-inspect-selftest"
STOCK = {"links": "ibnetdiscover", "counters": "perfquery", "firmware": "vendstat", "routes": "ibtracert"}
CERTAIN = "bash cat cut date dirname du gzip head mkdir mktemp mv realpath rm sort tail tar timeout uname"
LEAF = 17
FIRMWARE = ("firmware 1-16 0x101b 20.39.1002 MT_0000000223", "firmware 17-22 0xd2f0 27.2012.1010 MT_0000000063")


def found(program):
    return shutil.which(program, path=environment()["PATH"])


class HeadNode:
    """Its programs are in one folder. Those that send MADs are wrapped, to reach the fabric and to be logged."""

    def __init__(self, folder, env):
        self.folder, self.env, self.bin = folder, env, folder / "bin"
        self.bin.mkdir()
        self.archive = folder / "to send.tar.gz"
        (folder / "calls").touch()
        shutil.copy(SCRIPT, self.bin)
        for program in CERTAIN.split():
            (self.bin / program).symlink_to(found(program))
        for program in ("ibwalk", "ibdoctor", *STOCK.values()):
            self.wrap(program)

    def wrap(self, program, before=":", edit="", env=None):
        settings = " ".join(f"{name}={shlex.quote(value)}" for name, value in (self.env | (env or {})).items())
        (self.bin / program).write_text(
            f'#!/bin/bash\nset -o pipefail\necho {program} "$*" >>{self.folder}/calls\n{before}\n'
            f'{settings} {found(program)} "$@" | {found("sed")} -E {shlex.quote(edit)}\n'
        )
        (self.bin / program).chmod(0o755)

    def command(self, *options):
        return [found("env"), f"PATH={self.bin}", self.bin / SCRIPT.name, "-o", self.archive, *options]

    def run(self, *options):
        return run(*self.command(*options), cwd=self.folder, timeout=120)

    def calls(self):
        return (self.folder / "calls").read_text().splitlines()

    def files(self):
        with tarfile.open(self.archive) as archive:
            return {each.name.split("/", 1)[1]: archive.extractfile(each).read() for each in archive if each.isfile()}


def results(run):
    return dict(re.findall(r"^(\w+) +with \w+ +(.*)", run.out, re.MULTILINE))


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with ibsim(fattree(tmp_path_factory.mktemp("fabric"), 16, 8)) as fabric:
        fabric.console(f"PerformanceSet {switch_id(LEAF)}[3] PortCounters.SymbolErrorCounter=77")
        yield fabric


@pytest.fixture
def node(running, tmp_path):
    running.scenario(*FIRMWARE, "register_us 2000", f"traffic {LEAF} 1 12e9 1e9")
    return HeadNode(tmp_path, running.env)


def test_it_passes_with_read_only_forms_and_says_what_its_archive_holds(node):
    result = node.run("--sample", 64, "-t", 900)
    assert (result.code, result.err) == (0, "") and "Result: passed" in result.out, result.out
    assert results(result) == {
        "links": "64 ports agree",
        "counters": "64 ports agree",
        "firmware": "22 devices agree",
        "routes": "16 routes agree",
    }
    port = "-C ibsim0 -P 1 -t 900"
    forms = rf"ibnetdiscover {port}|perfquery {port}( -x)? \d+ \d+|vendstat {port} -N \d+|ibtracert {port} -n \d+ \d+"
    assert [call for call in node.calls() if not re.fullmatch(rf"{forms}|\w+ -V|ibwalk .*|ibdoctor host", call)] == []

    assert re.findall(r"^(\S+): \S.*, one of (\d+)$", result.out, re.MULTILINE) == [
        ("Quantum", "6"),
        ("ConnectX-6", "16"),
    ]
    medians = re.findall(r"^  MTMP +1 +1 +([\d.]+)", result.out, re.MULTILINE)
    assert len(medians) == 2 and all(float(median) >= 2 for median in medians)
    assert re.search(r"^  MSGI +1 +0 .* 1 with status 0x0014$", result.out, re.MULTILINE)
    assert re.search(r"^  registers have each port as PortInfo has it +held, 8 of 8$", result.out, re.MULTILINE)

    told = result.out.partition(f"Please send {node.archive} (")[2]
    files = node.files()
    assert [name for name in files if re.sub(r"/.*", "/", re.sub(r"\w+\.pcap", "*.pcap", name)) not in told] == [
        "README.txt"
    ]
    assert files["report.txt"].decode() in result.out and b"BUILD VERSION" in files["system.txt"]
    assert list(node.folder.glob("fabric-inspect-selftest*")) == []

    (node.folder / "site.pcap").write_bytes(files["before.pcap"])
    replayed = run(BUILD / "tests/replay-capture", node.folder / "site.pcap", "--firmware", "--counters", "--routes")
    assert replayed.code == 0 and len(replayed.json()["nodes"]) == len(json.loads(files["before.json"])["nodes"]) == 22


@pytest.mark.parametrize(
    ("kind", "edit", "said"),
    [
        ("links", r's/^(\[1\].*"H-b8599f0300000050")\[1\]/\1[2]/', "ibnetdiscover LID 18 and a link to 0xb8599f03"),
        ("links", r'/^\[2\].*"node00002/d', "ibnetdiscover nothing"),
        ("links", r"/node00003/s/4xHDR/2xHDR/", "at 2xHDR"),
        ("links", r"s/# lid 4 lmc/# lid 44 lmc/", "ibnetdiscover LID 44 "),
        (
            "counters",
            r"s/^(SymbolErrorCounter:\.*)77/\178/",
            "SymbolErrorCounter: ibwalk has 77 and then 77, perfquery 78",
        ),
        ("counters", r"s/^(PortRcvData:\.*).*/\118446744073709551000/", "perfquery 18446744073709551000"),
        ("counters", r"s/^(PortXmitPkts:\.*).*/\10/", "PortXmitPkts: ibwalk has"),
        ("firmware", r"s/27.2012.1010/27.2012.1011/", "vendstat 27.2012.1011 with PSID 'MT_0000000063'"),
        ("firmware", r"s/MT_0000000223/MT_\x1b[2J/", "vendstat 20.39.1002 with PSID 'MT_?[2J'"),
        ("routes", r"2s/\}\[[0-9]+\]/}[99]/", ">99"),
    ],
)
def test_a_planted_disagreement_fails_it_and_is_named(node, kind, edit, said):
    node.wrap(STOCK[kind], edit=edit)
    result = node.run("--sample", 2, "--no-physical")
    assert result.code == 1 and "Result: FAILED" in result.out, result.out
    assert [each for each, line in results(result).items() if "DISAGREE" in line] == [kind]
    assert said in result.out and said in node.files()["disagreements.txt"].decode()
    assert "MTMP" not in result.out


def test_it_fails_where_only_the_stock_tool_gets_an_answer(node):
    (node.folder / "less").write_text(FIRMWARE[0] + "\n")
    node.wrap("ibwalk", env={"MADTAP": str(node.folder / "less")})
    result = node.run("--sample", 2, "-t", 100)
    assert result.code == 1 and "ibwalk has nothing, vendstat 27.2012.1010" in result.out


def test_it_fails_where_ibwalk_crashes_and_still_makes_the_archive(node):
    node.wrap("ibwalk", before="[[ $* != *before.pcap* ]] || exit 139")
    result = node.run()
    assert result.code == 1 and "ibwalk, before the stock tools, failed with exit status 139" in result.out
    assert {"models.pcap", "stock/ibnetdiscover.txt"} <= set(node.files())


def test_a_fabric_that_changes_meanwhile_is_no_disagreement(tmp_path):
    with ibsim(fattree(tmp_path, 16, 8)) as fabric:
        fabric.scenario(*FIRMWARE)
        counter = f"PerformanceSet {switch_id(LEAF)}[3] PortCounters.SymbolErrorCounter"
        fabric.console(f"{counter}=77")
        node = HeadNode(tmp_path, fabric.env)
        tell = f"printf '%s\\n' '{counter}=0' 'Unlink {host_id(16)}' >{fabric.folder}/console; {found('sleep')} 2"
        node.wrap("ibnetdiscover", before=f"[[ $1 == -V ]] || {{ {tell}; }}")
        result = node.run("--sample", 1, "-t", 200)
    assert result.code == 0, result.out
    assert b"port 3 (LID 17) was reset meanwhile" in node.files()["not-compared.txt"]
    assert len(json.loads(node.files()["after.json"])["nodes"]) == 21


def test_what_was_not_compared_never_passes(node):
    # The script looks in /usr/sbin too.
    script = node.bin / SCRIPT.name
    script.write_text(script.read_text().replace(":/usr/sbin:/sbin", ""))
    (node.bin / "ibtracert").unlink()
    node.wrap("perfquery", before="exit 255")
    result = node.run("--sample", 20)
    assert result.code == 4 and "Result: partial" in result.out
    assert results(result)["routes"] == "NOT COMPARED: ibtracert is not installed"
    assert results(result)["counters"] == "NOT COMPARED: perfquery failed five times"
    assert sum(call.startswith("perfquery -C") for call in node.calls()) == 5


def test_an_interrupted_run_stops_and_leaves_its_archive(node):
    node.wrap("vendstat", before=f"[[ $1 == -V ]] || {found('sleep')} 1")
    with subprocess.Popen(node.command("--sample", "2"), cwd=node.folder, stdout=subprocess.PIPE, text=True) as program:
        eventually(lambda: program.poll() is not None or any("vendstat -C" in call for call in node.calls()), 60)
        program.send_signal(signal.SIGTERM)
        assert "The run was interrupted" in program.communicate(timeout=60)[0] and program.returncode == 4
    assert {"before.pcap", "system.txt"} <= set(node.files()) and "after.json" not in node.files()


def test_it_loses_nothing_to_wrong_usage_or_a_missing_tar(node):
    for options, said in [
        (("--sample", "0"), "not a whole number"),
        (("--sample",), "needs a value"),
        (("--reset",), "no option '--reset'"),
        (("--keys=-",), "--keys needs a file or a folder"),
        (("--pkey", "storage"), "not a partition's key"),
        (("-o", "none/a.tar.gz"), "cannot write in none"),
        (("-o", "bin/ibwalk"), "bin/ibwalk exists"),
    ]:
        result = node.run(*options)
        assert result.code == 2 and said in result.err, (options, result.err)
    assert list(node.folder.glob("*selftest*")) == [] and not node.archive.exists()
    node.wrap("ibwalk")
    (node.bin / "tar").unlink()
    result = node.run("--sample", 1)
    (left,) = node.folder.glob("*selftest*/*/report.txt")
    assert result.code == 2 and f"send the folder {left.parent}" in result.out


def test_a_full_disk_gives_no_verdict(node):
    fill = f'for each in {node.folder}/*selftest*/*selftest; do {found("ln")} -sf /dev/full "$each/README.txt"; done'
    node.wrap("ibnetdiscover", before=fill)
    result = node.run("--sample", 1, "--no-physical")
    assert result.code == 2 and "has no room left" in result.err and "Result:" not in result.out
    assert list(node.folder.glob("*selftest*")) == [] and not node.archive.exists()


def test_without_a_fabric_it_says_why(node):
    result = node.run("-C", "none")
    assert result.code == 3 and "Result: the fabric is out of reach" in result.out and "'none'" in result.err


@pytest.mark.parametrize("fabric", ["demo", "split"])
def test_hardware_that_is_newer_than_the_stock_tools_is_no_disagreement(tmp_path, fabric):
    saved = tmp_path / "fabric.json"
    env = stand_in() | {"STAND_IN_FABRIC": fabric, "STAND_IN_SYSFS": str(tmp_path / "sys")}
    if fabric == "demo":
        saved.write_text(run("ibwalk", "--demo", "--all", "--json").out)
        env["STAND_IN_FABRIC"] = str(saved)
    node = HeadNode(tmp_path, env)
    result = node.run("--sample", 8)
    assert result.code == 0, result.out
    assert b"whose model vendstat does not know" in node.files()["not-compared.txt"]


def test_stock_tools_that_cannot_use_an_xdr_host_leave_it_partial(tmp_path):
    """Those before SMI devices register for SMPs and GMPs on one port."""
    node = HeadNode(tmp_path, stand_in() | {"STAND_IN_FABRIC": "planar", "STAND_IN_SYSFS": str(tmp_path / "sys")})
    result = node.run("--sample", 8)
    assert result.code == 4 and "need one local port for both SMPs and GMPs" in result.out, result.out
    assert results(result) == {
        "links": "64 ports agree, 56 not compared or only in part",
        "counters": "NOT COMPARED: perfquery failed five times",
        "firmware": "9 devices agree, 9 not compared or only in part",
        "routes": "NOT COMPARED: ibtracert failed each time",
    }
    assert {"ibnetdiscover -C smi0 -P 1", "vendstat -C mlx5_0 -P 1 -N 1"} <= set(node.calls())


def test_no_key_is_in_the_archive_or_on_a_command_line(tmp_path):
    saved = tmp_path / "fabric.json"
    saved.write_text(run("ibwalk", "--demo=6", "--json", "--firmware").out)
    node = HeadNode(tmp_path, stand_in(saved) | {"STAND_IN_KEYS": hex(SECRET), "STAND_IN_SYSFS": str(tmp_path / "sys")})
    result = node.run("--keys", write_key_folder(tmp_path / "opensm", saved))
    assert result.code == 4 and json.loads(node.files()["before.json"])["complete"], result.out
    everything = b"".join(node.files().values()) + "".join(node.calls()).encode()
    assert bytes.fromhex("5ec5b003") not in everything and b"5ec5b0" not in everything.lower()


def test_every_option_is_in_the_manual():
    options = set(re.findall(r"(?<![\w-])--?[a-zA-Z][\w-]*", run(SCRIPT.name, "--help").out))
    page = (ROOT / "man" / f"{SCRIPT.name}.1.scd").read_text()
    assert len(options) > 10 and [option for option in options if f"*{option}*" not in page] == []
    assert re.fullmatch(rf"{SCRIPT.name} \(fabric-inspect\) \d+\.\d+\.\d+\n", run(SCRIPT.name, "--version").out)
