"""Every thread of the two monitors at work at once. ./dev threads runs this under ThreadSanitizer."""

import gzip
from concurrent.futures import ThreadPoolExecutor

from exporter import Metrics, eventually, get, serving
from rig import run
from screen import on_screen

DEMO = ("--demo=24", "-d", 0.1)


def test_scrapes_during_sweeps_are_each_whole():
    def scrape(number):
        encoding, unpack = [("identity", bytes), ("gzip", gzip.decompress)][number % 2]
        return Metrics(unpack(get(exporter.address, "/metrics", {"Accept-Encoding": encoding})[1]).decode())

    def ports_read_in_many_sweeps():
        scrapes.extend(scrapers.map(scrape, range(16)))
        return len({each.values("exporter_sweeps_total")[0] for each in scrapes}) > 10

    scrapes = []
    with serving(*DEMO) as exporter, ThreadPoolExecutor(4) as scrapers:
        eventually(ports_read_in_many_sweeps, 120)
        assert exporter.stop() == 0, exporter.log.read_text()
    assert {len(each.values("hca_port_symbol_error_total")) for each in scrapes} <= {0, 24}
    assert any(each.values("hca_port_symbol_error_total") for each in scrapes)


def test_keys_a_recorder_and_a_replay_beside_the_sweeps(tmp_path):
    recording = tmp_path / "recording"
    keys = ["Tab", "Down", "Enter", "Escape", "Space", "[", "]", "Space", "+", "-"] * 4
    with on_screen("ibtop", *DEMO, "--record", recording) as live:
        live.wait_for("HOST")
        live.press(*keys)
        eventually(lambda: run("ibtop", "--replay", recording, "--json").out.count("\n") > 10)
        with on_screen("ibtop", "--replay", recording, "-d", 0.02) as replay:
            replay.wait_for("HOST")
            replay.press(*keys, "q")
            assert "exit 0" in replay.wait_for(r"exit \d+")
        live.press("q")
        assert "exit 0" in live.wait_for(r"exit \d+")
