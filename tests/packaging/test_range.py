"""The build of `./dev test-range` in $FABRIC_INSPECT_BUILD, which also runs the contract and the fixtures on it."""

import gzip
import re
import tarfile

import pytest
from exporter import get, serving
from rig import BUILD, run
from screen import on_screen


@pytest.mark.skipif(BUILD.name != "oldest", reason="only the oldest end has the least versions")
def test_each_least_version_is_the_one_that_was_built_with():
    found = re.findall(r"Found (\S+) (\S+) \(least: (\S+)\)", (BUILD / "configure.log").read_text())
    assert {"GCC", "fmt", "libmicrohttpd"} <= {name for name, _, _ in found}
    assert [name for name, version, least in found if not f"{version}.".startswith(f"{least}.")] == []


def test_the_exporter_serves_a_scrape_of_many_blocks():
    with serving("--demo", "--counters", "all") as exporter:
        status, body = get(exporter.address, "/metrics", {"Accept-Encoding": "gzip"})
        assert status == 200 and len(gzip.decompress(body)) > 1_000_000
        assert len(get(exporter.address, "/metrics")[1]) > 1_000_000
        assert exporter.stop() == 0


def test_an_archive_opens(tmp_path):
    run("ibwalk", "--demo", "--format", "ibnetdiscover", "-o", tmp_path / "fabric.ibnetdiscover")
    with tarfile.open(tmp_path / "saved.tar.xz", "w:xz") as archive:
        archive.add(tmp_path / "fabric.ibnetdiscover", "fabric.ibnetdiscover")
    assert re.search(r"Hosts +73\b", run("ibwalk", "--from", tmp_path / "saved.tar.xz").out)


def test_the_dashboard_draws_and_quits():
    with on_screen("ibtop", "--demo") as screen:
        screen.wait_for("74 hosts(.|\n)*━")
        screen.press("q")
        screen.wait_for("restored")


def test_a_bad_option_is_named():
    result = run("ibtop", "--demo", "-n", "many")
    assert result.code == 2 and "many" in result.err
