"""A recorder that is left running, and what ibdoctor and ibtop make of its file."""

import json
import os
import shutil
import signal
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path

import pytest
from checks import validated
from rig import BUILD, ROOT, environment, run
from screen import on_screen

FIXTURES = ROOT / "tests" / "fixtures"


@contextmanager
def recorder(path, *options, env=None):
    command = ["ibtop", "--demo=8", "-d", "0.05", "--json", "--record", str(path), *map(str, options)]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, env=environment(env), stdout=pipe, stderr=pipe, text=True) as program:
        try:
            yield program
        finally:
            program.kill()


def take(program, frames):
    return "".join(program.stdout.readline() for _ in range(frames))


def stop(program):
    """What it had yet to print, and its messages."""
    program.terminate()
    rest = program.stdout.read(), program.stderr.read()
    assert program.wait() == 0, rest[1]
    return rest


def replayed(path):
    return run("ibtop", "--replay", path, "--json").out


@contextmanager
def held(path):
    """As sqlite3 holds it while its pager waits."""
    with closing(sqlite3.connect(path)) as database:
        database.execute("BEGIN")
        database.execute("SELECT * FROM sweeps").fetchone()
        yield


def test_a_reader_that_holds_the_file_costs_no_frame(tmp_path):
    with recorder(tmp_path / "r") as program:
        shown = take(program, 2)
        with held(tmp_path / "r"):
            shown += take(program, 40)
        shown += take(program, 30)
        rest, said = stop(program)
    assert replayed(tmp_path / "r") == shown + rest
    assert "frames wait in memory" in said and "is free again" in said


def test_frames_that_still_wait_at_the_end_go_beside_the_file(tmp_path):
    with recorder(tmp_path / "r") as program:
        shown = take(program, 2)
        with held(tmp_path / "r"):
            shown += take(program, 30)
            rest, said = stop(program)
    assert replayed(tmp_path / "r") + replayed(tmp_path / "r.spill") == shown + rest
    assert f"went to {tmp_path}/r.spill" in said


def test_the_dashboard_says_that_frames_wait(tmp_path):
    with on_screen("ibtop", "--demo=8", "-d", 0.1, "--record", tmp_path / "r") as screen:
        screen.wait_for("every 100 ms")
        with held(tmp_path / "r"):
            screen.wait_for(r"Another program holds the recording: \d+ frames wait")


def test_a_suspended_replay_holds_no_lock(tmp_path):
    run("ibtop", "--demo=8", "-d", 0.01, "-n", 150, "-q", "--record", tmp_path / "r")
    command, stops = ["ibtop", "--replay", str(tmp_path / "r"), "--json"], 0
    with (
        subprocess.Popen(command, env=environment(), stdout=subprocess.DEVNULL, process_group=0) as replay,
        closing(sqlite3.connect(tmp_path / "r", timeout=0)) as writer,
    ):
        while os.kill(replay.pid, signal.SIGTSTP) or os.WIFSTOPPED(os.waitpid(replay.pid, os.WUNTRACED)[1]):
            try:
                writer.executescript("BEGIN EXCLUSIVE; COMMIT")
            finally:
                os.kill(replay.pid, signal.SIGCONT)
            stops += 1
            time.sleep(0.0002)
    assert stops > 10


def test_a_renamed_recording_goes_on_under_its_name(tmp_path):
    with recorder(tmp_path / "r") as program:
        shown = take(program, 3)
        (tmp_path / "r").rename(tmp_path / "old")
        shown += take(program, 30)
        rest, said = stop(program)
    assert replayed(tmp_path / "old") + replayed(tmp_path / "r") == shown + rest
    assert "was renamed or deleted" in said


@pytest.mark.parametrize("locks", ["shared", "none"])
def test_it_records_on_a_network_file_system(tmp_path, locks):
    env = {"LD_PRELOAD": str(BUILD / "tests" / "libnetwork-fs.so"), "NETWORK_FS": locks}
    with recorder(tmp_path / "r", env=env) as program:
        shown = take(program, 3)
        if locks == "shared":
            assert "another ibtop" in run("ibtop", "--demo=8", "-q", "--record", tmp_path / "r", env=env).err
        rest, said = stop(program)
    assert run("ibtop", "--replay", tmp_path / "r", "--json", env=env).out == shown + rest != ""
    assert ("has no locks" in said) == (locks == "none")


def test_a_file_without_its_last_percent_gives_the_frames_that_are_whole(tmp_path):
    shown = run("ibtop", "--demo", "-d", 0.01, "-n", 30, "--json", "--record", tmp_path / "r").out
    os.truncate(tmp_path / "r", (tmp_path / "r").stat().st_size * 99 // 100)
    result = run("ibtop", "--replay", tmp_path / "r", "--json")
    assert shown.startswith(result.out) and result.out.count("\n") >= 25
    assert result.code == 4 and "lacks its last" in result.err and "what came after" in result.err
    assert "lacks its last" in run("ibdoctor", "--replay", tmp_path / "r", "--json").json()["unseen"][0]


@pytest.mark.skipif(os.geteuid() != 0, reason="needs a second user")
def test_a_user_who_may_only_read_opens_what_a_killed_recorder_left():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "r"
        shown = run("ibtop", "--demo=8", "-d", 0.01, "-n", 5, "--json", "--record", path).out
        # A transaction that has reached the file, and whose process is gone.
        spill = "PRAGMA cache_size = 1; BEGIN; INSERT INTO blobs VALUES (NULL, zeroblob(500000))"
        script = (
            f"import os, sqlite3; c = sqlite3.connect('{path}'); c.executescript('{spill}'); os.kill(os.getpid(), 9)"
        )
        run("python3", "-c", script)
        assert Path(f"{path}-journal").exists()
        os.chmod(folder, 0o755)
        nobody = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
        result = run(*nobody, shutil.copy(BUILD / "bin" / "ibtop", folder), "--replay", path, "--json")
        assert (result.code, result.out, result.err) == (0, shown, "")


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd")
def test_systemd_accepts_the_unit_and_its_command_records(tmp_path):
    unit = tmp_path / "ibtop-record.service"
    text = (ROOT / "monitoring" / unit.name).read_text()
    unit.write_text(text.replace("ExecStart=", f"ExecStart={BUILD}/bin/"))
    result = run("systemd-analyze", "verify", "--man=no", unit)
    assert result.code == 0 and unit.name not in result.err
    assert run("systemd-analyze", "security", "--offline=true", "--threshold=25", unit).code == 0

    settings = dict(line.split("=", 1) for line in text.splitlines() if "=" in line)
    limits = settings["Environment"].strip('"').removeprefix("LIMITS=")
    assert "--max-size" in limits
    command = settings["ExecStart"].replace("%S/%N", str(tmp_path))
    result = run("sh", "-c", command, env={"LIMITS": limits, "ARGS": "--demo=4 -n 1"})
    assert (result.code, result.out, replayed(tmp_path / "fabric.db").count("\n")) == (0, "", 1)


@pytest.fixture(scope="module")
def night(tmp_path_factory):
    path = tmp_path_factory.mktemp("night") / "night.db"
    shown = run("ibtop", "--demo", "-d", 0.25, "-n", 8, "--json", "--record", path).out
    return path, [json.loads(line) for line in shown.splitlines()]


def test_ibdoctor_finds_in_a_recording_what_it_finds_live(night):
    def blamed(report):
        wanted = ("link-errors", "link-degraded")
        return {(each["check"], each["guid"], each["port"]) for each in report["findings"] if each["check"] in wanted}

    report = validated(run("ibdoctor", "--replay", night[0], "--json").json())
    assert blamed(report) == blamed(run("ibdoctor", "--demo", "--watch", 2, "--json").json()) != set()
    events = report["replay"]["events"]
    assert {"errors", "stalled"} <= {event["kind"] for event in events}
    assert (report["verdict"], report["replay"]["frames"]) == ("fabric", 8)


def test_at_and_until_choose_the_same_stretch_in_both_tools(night):
    path, frames = night
    stretch = ("--replay", path, "--at", frames[2]["time"], "--until", frames[4]["time"], "--json")
    assert [json.loads(line) for line in run("ibtop", *stretch).out.splitlines()] == frames[2:5]
    judged = run("ibdoctor", *stretch).json()["replay"]
    assert (judged["from"], judged["until"], judged["frames"]) == (frames[1]["time"], frames[4]["time"], 3)
    backwards = run("ibdoctor", "--replay", path, "--at", frames[4]["time"], "--until", frames[2]["time"])
    assert backwards.code == 2 and "is before the start" in backwards.err


def test_a_job_is_taken_from_the_recording(night):
    job = run("ibdoctor", "--replay", night[0], "--job", 4102, "--json").json()["replay"]["job"]
    assert job["hosts"] and job["ended"] is None
    assert "job 4102, still running at the end" in run("ibdoctor", "--replay", night[0], "--job", 4102).out
    unknown = run("ibdoctor", "--replay", night[0], "--job", 7, env={"PATH": str(BUILD / "bin")})
    assert unknown.code == 2 and "knows no job 7" in unknown.err


def test_a_job_that_only_slurm_knows_opens_at_its_start(night, tmp_path):
    path, frames = night
    times = [datetime.fromisoformat(frame["time"]).timestamp() for frame in frames]
    start = int(times[-1])
    first = next(place for place, each in enumerate(times) if each >= start)
    (tmp_path / "squeue").write_text(f"#!/bin/sh\necho '7 FAILED {start} {start + 60}|ada|gpu[01-02]|short'\n")
    (tmp_path / "squeue").chmod(0o755)
    env = {"PATH": f"{tmp_path}:{environment()['PATH']}"}
    with on_screen("env", f"PATH={env['PATH']}", "ibtop", "--replay", path, "--job", 7) as screen:
        screen.wait_for(f"paused.* replay {first + 1}/8")
    report = run("ibdoctor", "--replay", path, "--job", 7, "--json", env=env).json()
    assert report["replay"]["frames"] == 8 - first > 0
    assert "nothing was recorded from" in report["unseen"][0]


def test_events_alone_are_a_log_with_a_line_for_each(night):
    events = run("ibdoctor", "--replay", night[0], "--json").json()["replay"]["events"]
    lines = run("ibtop", "--replay", night[0], "--view", "events").out.splitlines()
    assert len(lines) == len([event for event in events if event["kind"] != "stalled"]) > 0


@pytest.mark.parametrize("version", [1, 2])
def test_ibdoctor_judges_a_recording_of_each_version(version):
    report = validated(run("ibdoctor", "--replay", FIXTURES / f"recording-{version}.db", "--json").json())
    assert report["replay"]["frames"] == 3 and report["verdict"] != "unknown"
