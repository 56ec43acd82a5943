"""The installed tree and the Debian package, as a user and a programmer meet them."""

import re
import shlex

import pytest
from rig import BUILD, ROOT, fattree, ibsim, run

TOOLS = sorted(path.parent.name for path in ROOT.glob("tools/*/main.cpp"))


def succeed(*command, **options):
    result = run(*command, timeout=600, **options)
    assert result.code == 0, result.out + result.err
    return result.out


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    succeed("cmake", "--install", BUILD, "--prefix", folder)
    return folder


@pytest.fixture(scope="module")
def example(prefix, tmp_path_factory):
    folder = tmp_path_factory.mktemp("example")
    source = prefix / "share/doc/fabric-inspect/docs/examples"
    succeed("cmake", "-G", "Ninja", "-S", source, "-B", folder, f"-DCMAKE_PREFIX_PATH={prefix}")
    succeed("cmake", "--build", folder)
    return folder / "port-errors"


def test_the_example_reads_a_snapshot_and_names_a_bad_file(example, tmp_path):
    succeed("ibwalk", "--demo", "--counters", "--json", "-o", tmp_path / "saved.json")
    assert "rail5 port 47: symbol_errors 48211\n" in succeed(example, tmp_path / "saved.json")
    assert "No such file" in run(example, tmp_path / "none").err


def test_the_example_walks_a_live_fabric(example, tmp_path):
    with ibsim(fattree(tmp_path, 4)) as fabric:
        fabric.console('PerformanceSet "H-b8599f0300000020"[1] PortCounters.LinkDownedCounter=9')
        result = fabric.run(example)
    assert result.code == 0
    assert "node00002 mlx5_0 port 1: link_downed 9\n" in result.out


def test_pkg_config_builds_it_too_as_cxx17(prefix, tmp_path):
    (file,) = prefix.glob("lib*/**/fabric-inspect.pc")
    flags = shlex.split(succeed("pkg-config", "--cflags", "--libs", file))
    succeed(
        "g++",
        "-std=c++17",
        "-Wall",
        "-Wextra",
        "-Werror",
        ROOT / "docs/examples/port_errors.cpp",
        "-o",
        tmp_path / "program",
        *flags,
    )


def test_the_library_shows_nothing_but_its_one_header(prefix):
    (header,) = prefix.glob("include/**/*.*")
    assert [
        name for name in re.findall(r"#include (\S+)", header.read_text()) if not re.fullmatch(r"<\w+>", name)
    ] == []
    (library,) = prefix.glob("lib*/**/libfabric-inspect.so")
    symbols = succeed("nm", "-DC", "--defined-only", library).splitlines()
    assert symbols and all("fabric_inspect::v1::" in symbol for symbol in symbols)


def test_the_package_is_whole_and_lintian_finds_no_error(tmp_path):
    succeed("cpack", "-B", tmp_path, cwd=BUILD)
    (package,) = tmp_path.glob("*.deb")
    succeed("lintian", "--fail-on", "error", package)
    assert {"libibumad3", "libibverbs1", "libncursesw6"} <= set(
        re.findall(r"[\w.+-]+", succeed("dpkg-deb", "-f", package, "Depends"))
    )
    succeed("dpkg-deb", "-x", package, tmp_path / "root")
    usr = tmp_path / "root/usr"
    for tool in TOOLS:
        assert succeed(usr / "bin" / tool, "--version").startswith(tool)
        assert str(ROOT).encode() not in (usr / "bin" / tool).read_bytes()
        for pattern in ("man/man1/{}.1.gz", "bash-completion/completions/{}", "zsh/vendor-completions/_{}"):
            assert (usr / "share" / pattern.format(tool)).exists()
    assert succeed(usr / "bin/fabric-inspect-selftest", "--version").startswith("fabric-inspect-selftest")
    assert (usr / "share/man/man1/fabric-inspect-selftest.1.gz").exists()
    assert (usr / "share/fabric-inspect/schemas/snapshot.schema.json").exists()
    assert (usr / "share/fabric-inspect/monitoring/alerts.yml").exists()


def test_cmake_names_all_that_is_missing_or_too_old_at_once(tmp_path):
    (tmp_path / "hwloc.pc").write_text("Name: hwloc\nDescription: old\nVersion: 1.11.13\n")
    configure = ("cmake", "-G", "Ninja", "-S", ROOT, "-B", tmp_path / "build")
    result = run(*configure, "-DCMAKE_DISABLE_FIND_PACKAGE_fmt=ON", env={"PKG_CONFIG_LIBDIR": str(tmp_path)})
    assert result.code != 0 and result.err.count("CMake Error") == 1
    assert "fmt 8.1 or later: not found (apt: libfmt-dev, dnf: fmt-devel)" in result.err
    assert "hwloc 2.4 or later: found only 1.11.13" in result.err
    assert "libmicrohttpd 0.9.72 or later: not found" in result.err and "-DBUILD_TESTING=OFF" in result.err
    succeed(*configure, "-DCMAKE_DISABLE_FIND_PACKAGE_fmt=OFF")  # once they are installed
