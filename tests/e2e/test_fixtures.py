"""What users have stored must open, whole, in every later release.

tests/fixtures has a file of each format version, as that version wrote it. Add to them, and never rewrite one.
"""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest
from checks import validated
from rig import ROOT, run

FIXTURES = ROOT / "tests" / "fixtures"


def as_far_as(stored, new):
    """The new document, less the members that were added since."""
    if isinstance(stored, dict) and isinstance(new, dict):
        return {name: as_far_as(stored[name], value) for name, value in new.items() if name in stored}
    if isinstance(stored, list) and isinstance(new, list) and len(stored) == len(new):
        return list(map(as_far_as, stored, new))
    return new


@pytest.mark.parametrize("name", ["snapshot-1.json", "snapshot-1-part.json"])
def test_a_snapshot_keeps_every_fact(name):
    stored = json.loads((FIXTURES / name).read_text())
    assert as_far_as(stored, validated(run("ibwalk", "--from", FIXTURES / name, "--json").json())) == stored


@pytest.mark.parametrize("version", [1, 2])
def test_a_recording_gives_the_frames_that_were_shown_live(version):
    recording = FIXTURES / f"recording-{version}.db"
    shown = [json.loads(line) for line in recording.with_suffix(".frames.jsonl").read_text().splitlines()]
    replayed = run("ibtop", "--replay", recording, "--json").out.splitlines()
    assert as_far_as(shown, list(map(json.loads, replayed))) == shown
    assert "llm-pretrain" in run("ibtop", "--replay", recording, "--view", "jobs").out


def test_the_recording_of_version_2_has_slow_samples_for_its_replay_to_read():
    with closing(sqlite3.connect(f"{(FIXTURES / 'recording-2.db').as_uri()}?immutable=1", uri=True)) as database:
        assert database.execute("SELECT count(slow) FROM sweeps").fetchone()[0] > 0


@pytest.mark.parametrize("version", [1, 2])
def test_a_recording_can_be_continued(tmp_path, version):
    recording = shutil.copy(FIXTURES / f"recording-{version}.db", tmp_path)
    before = run("ibtop", "--replay", recording, "--json").out
    added = run("ibtop", "--demo=4", "-d", 0.05, "-n", 2, "--json", "--record", recording).out
    assert run("ibtop", "--replay", recording, "--json").out == before + added
    assert (before.count("\n"), added.count("\n")) == (3, 2)
    with closing(sqlite3.connect(recording)) as database:
        assert database.execute("SELECT version FROM sweeps").fetchall() == [(version,)] * 4 + [(2,)] * 3


def test_a_firmware_plan_is_still_verified():
    result = run("ibfw", "verify", FIXTURES / "plan-1.json", "--from", FIXTURES / "snapshot-1.json", "--json")
    assert (result.code, result.json()["links_checked"]) == (1, 4)
    assert [finding["kind"] for finding in result.json()["findings"]] == ["old_version"]


def test_a_support_case_keeps_its_verdict():
    report = run("ibdoctor", "--from", FIXTURES / "case-1.json", "--json").json()
    assert (report["verdict"], report["watched_seconds"]) == ("fabric", 1.000244)
    assert {(finding["check"], finding["port"]) for finding in report["findings"]} == {
        ("link-degraded", port) for port in (1, 2, 3, 4)
    }


def test_a_state_file_still_knows_its_faults(tmp_path):
    state = shutil.copy(FIXTURES / "state-1.json", tmp_path)
    stored = json.loads((FIXTURES / "state-1.json").read_text())["faults"]
    report = run("ibdoctor", "--from", FIXTURES / "case-1.json", "--state", state, "--json").json()
    faults = [fault for finding in report["findings"] for fault in finding["faults"]]
    assert len(stored) == 4 and {(fault["id"], fault["first_seen"], fault["status"]) for fault in faults} == {
        (fault["id"], fault["first_seen"], "ongoing") for fault in stored
    }


@pytest.mark.parametrize("stretch", [("--at", "-1h"), ("--until", "+1h")])
def test_a_stretch_that_reaches_beyond_the_recording_is_not_complete(stretch):
    def unseen(*options):
        return run("ibdoctor", "--replay", FIXTURES / "recording-2.db", "--json", *options).json()["unseen"]

    assert len(unseen(*stretch)) == len(unseen()) + 1
