"""ibtop without a screen: beside perfquery and madtap, in recordings, and on this host's adapters."""

import json
import re
import signal
import subprocess
import time

import pytest
from checks import real_file, validated
from rig import environment, fattree, host_id, ibsim, run, stand_in, switch_id
from screen import on_screen

QUICK = ("-d", 0.05)
HOSTS = 24
LEAF = HOSTS + 1  # its LID
ERRORS = {
    "SymbolErrorCounter": "symbol_errors",
    "LinkErrorRecoveryCounter": "link_error_recoveries",
    "LinkDownedCounter": "link_downed",
    "PortRcvErrors": "rcv_errors",
    "PortRcvRemotePhysicalErrors": "rcv_remote_physical_errors",
    "PortRcvSwitchRelayErrors": "rcv_switch_relay_errors",
    "PortXmitDiscards": "xmit_discards",
    "PortXmitConstraintErrors": "xmit_constraint_errors",
    "PortRcvConstraintErrors": "rcv_constraint_errors",
    "LocalLinkIntegrityErrors": "local_link_integrity_errors",
    "ExcessiveBufferOverrunErrors": "excessive_buffer_overruns",
    "VL15Dropped": "vl15_dropped",
}


def frames_in(text):
    return [json.loads(line) for line in text.splitlines()]


def port_in(frame, node_id, number):
    (port,) = (each for each in frame["ports"] if (each["guid"][2:], each["port"]) == (node_id[3:-1], number))
    return port


def fields(perfquery):
    return {name: int(value) for name, value in re.findall(r"^(\w+):\.+(\d+)$", perfquery.out, re.MULTILINE)}


class Stream:
    """A running ibtop --json."""

    def __init__(self, *options, on=None):
        command = ["ibtop", "--json", *map(str, options)]
        env, cwd = environment(on.env if on else None), on.folder if on else None
        self.program = subprocess.Popen(command, env=env, cwd=cwd, stdout=subprocess.PIPE, stderr=subprocess.PIPE)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.program.kill()
        self.program.communicate()

    def until(self, holds=lambda frame: True):
        deadline = time.monotonic() + 90
        while not holds(frame := json.loads(self.program.stdout.readline())):
            assert time.monotonic() < deadline
        return frame

    def event(self, kind):
        frame = self.until(lambda frame: any(event["kind"] == kind for event in frame["events"]))
        return next(event for event in frame["events"] if event["kind"] == kind)


@pytest.fixture(scope="module")
def topology(tmp_path_factory):
    return fattree(tmp_path_factory.mktemp("top"), HOSTS, 8)


@pytest.fixture
def fabric(topology):
    with ibsim(topology) as running:
        yield running


def test_rates_are_those_of_the_traffic_and_only_gets_are_sent(fabric):
    fabric.scenario(f"traffic {LEAF} 3 12e9 1e9", "traffic 7 1 2e6 5e9")
    result = fabric.run("ibtop", "--json", "-n", 1, "-d", 1)
    (frame,) = map(validated, frames_in(result.out))
    assert (result.code, frame["complete"]) == (0, True)
    assert fabric.report()["sets"] == 0
    assert len(frame["ports"]) == 2 * len(fabric.run("ibwalk", "links").out.splitlines()[1:])
    for port, expected in (
        (port_in(frame, switch_id(LEAF), 3), (12e9, 1e9)),
        (port_in(frame, host_id(7), 1), (2e6, 5e9)),
    ):
        assert (port["tx_bytes_per_second"], port["rx_bytes_per_second"]) == pytest.approx(expected, rel=0.02)


def test_error_counters_equal_perfquerys(fabric):
    with Stream(*QUICK, on=fabric) as stream:
        stream.until()
        settings = (f"PerformanceSet {switch_id(LEAF)}[2] PortCounters.{name}={n + 2}" for n, name in enumerate(ERRORS))
        fabric.console(*settings)
        risen = {}
        stream.until(
            lambda frame: risen.update(port_in(frame, switch_id(LEAF), 2)["errors"]) or "vl15_dropped" in risen
        )
    theirs = fields(fabric.run("perfquery", LEAF, 2))
    assert risen == {key: theirs[name] for name, key in ERRORS.items()}
    (leaf,) = (
        node
        for node in fabric.run("ibwalk", "--json", "--counters").json()["nodes"]
        if node["guid"][2:] in switch_id(LEAF)
    )
    (counters,) = (port["counters"] for port in leaf["ports"] if port["number"] == 2)
    assert {key: counters["values"][key] for key in risen} == risen


def test_perfquery_reads_the_simulator():
    nodes = run("ibwalk", "--demo", "--json", "--counters").json()["nodes"]
    (dead,) = (port for node in nodes if node["name"] == "rail5" for port in node["ports"] if port["number"] == 47)
    theirs = fields(run("perfquery", dead["lid"], 47, env=stand_in()))
    assert theirs["SymbolErrorCounter"] == 48211
    assert {key: theirs[name] for name, key in ERRORS.items()} == {
        key: dead["counters"]["values"][key] for key in ERRORS.values()
    }
    assert fields(run("perfquery", "-x", dead["lid"], 47, env=stand_in()))["SymbolErrorCounter"] == 48211


def test_a_link_that_drops_and_returns_is_followed(fabric):
    with Stream(*QUICK, on=fabric) as stream:
        stream.until()
        fabric.console(f"Unlink {host_id(9)}")
        assert "node00009" in stream.event("down")["detail"]
        fabric.console(f"ReLink {host_id(9)}")
        assert "node00009" in stream.event("up")["detail"]
        frame = stream.until(lambda frame: frame["complete"])
        assert not port_in(frame, host_id(9), 1)["stale"]


def test_a_silent_host_is_stale_and_the_answer_partial(fabric):
    fabric.console(f"Error {host_id(9)} 100 18")
    result = fabric.run("ibtop", "--json", "-n", 1, "-t", 100)
    (frame,) = map(validated, frames_in(result.out))
    assert (result.code, frame["complete"]) == (4, False)
    assert [(port["name"], port["tx_bytes_per_second"]) for port in frame["ports"] if port["stale"]] == [
        ("node00009 mlx5_0", None)
    ]


def test_without_a_subnet_manager_it_says_why_there_are_no_counters(topology):
    with ibsim(topology, subnet_manager=False) as bare:
        result = bare.run("ibtop", "-n", 1, *QUICK)
    assert result.code == 4
    assert "No subnet manager" in result.out


def test_hosts_or_a_job_narrow_the_frames_and_the_mads(fabric):
    fabric.run("ibtop", "--json", "-n", 20, *QUICK)
    for_all = fabric.report()["mads"]
    (frame, *_) = frames_in(fabric.run("ibtop", "--json", "-n", 20, *QUICK, "--hosts", "node0000[1-2]").out)
    assert len(frame["ports"]) == 4
    assert fabric.report()["mads"] < for_all / 5
    table = run("ibtop", "--demo", "--job", 4103, "-n", 1, *QUICK).out
    assert sorted(re.findall(r"^gpu\d+", table, re.MULTILINE)) == ["gpu29", "gpu30", "gpu31", "gpu32"]


@pytest.mark.parametrize(
    ("script", "reason"),
    [("exec sleep 600", "waiting for squeue"), ("echo no controller >&2; exit 1", "no controller")],
)
def test_trouble_with_slurm_only_empties_the_jobs_view(fabric, tmp_path, script, reason):
    (tmp_path / "squeue").write_text(f"#!/bin/sh\n{script}\n")
    (tmp_path / "squeue").chmod(0o755)
    fabric.env["PATH"] = f"{tmp_path}:{environment()['PATH']}"
    result = fabric.run("ibtop", "-n", 5, "-d", 0.2, "--view", "jobs,hosts")
    assert result.code == 0
    assert reason in result.out
    assert "node00024" in result.out


@pytest.mark.parametrize("output", [("--json",), ("--view", "hosts,switches,links,errors,congestion,map,jobs,events")])
def test_a_replay_prints_what_the_live_run_did(tmp_path, output):
    live = run("ibtop", "--demo", "-n", 4, *QUICK, "--record", tmp_path / "r", *output)
    assert live.out.isascii()
    assert run("ibtop", "--replay", tmp_path / "r", *output).out == live.out != ""


def test_a_replay_starts_at_a_time(tmp_path):
    live = frames_in(run("ibtop", "--demo=8", "-n", 5, *QUICK, "--record", tmp_path / "r", "--json").out)
    assert (
        frames_in(run("ibtop", "--replay", tmp_path / "r", "--json", "--at", live[2]["time"], "-n", 2).out) == live[2:4]
    )
    late = run("ibtop", "--replay", tmp_path / "r", "--at", "2099-01-01 03:10")
    assert late.code == 2
    assert "the frames run from" in late.err


def test_every_frame_shown_outlasts_a_kill(tmp_path):
    shown = []
    for count in (3, 1, 6):
        with Stream("--demo=8", "-d", 0.01, "--record", tmp_path / "r") as stream:
            shown += [stream.until() for _ in range(count)]
    replayed = frames_in(run("ibtop", "--replay", tmp_path / "r", "--json").out)
    assert [frame for frame in replayed if frame in shown] == shown


def test_every_frame_shown_outlasts_a_file_that_cannot_grow(tmp_path):
    live = run("prlimit", "--fsize=120000", "ibtop", "--demo", "-d", 0.01, "--json", "--record", tmp_path / "r")
    assert live.code == 2
    assert "File too large; the frames so far are still in it" in live.err
    assert run("ibtop", "--replay", tmp_path / "r", "--json").out == live.out != ""


def test_a_signal_or_a_closed_pipe_ends_it_quietly():
    for end in (lambda program: program.send_signal(signal.SIGTERM), lambda program: program.stdout.close()):
        with Stream("--demo=8", *QUICK) as stream:
            stream.until()
            end(stream.program)
            assert (stream.program.wait(30), stream.program.stderr.read()) == (0, b"")


def test_local_rates_come_from_sysfs(tmp_path):
    port = tmp_path / "class/infiniband/mlx5_0/ports/1"
    (port / "counters").mkdir(parents=True)
    facts = {"state": "4: ACTIVE", "phys_state": "5: LinkUp", "rate": "100 Gb/sec (4X EDR)", "link_layer": "Ethernet"}
    for name, value in (facts | {"counters/port_xmit_data": 5, "counters/symbol_error": 0}).items():
        (port / name).write_text(f"{value}\n")
    with Stream("--sysfs", tmp_path, "-d", 0.2) as stream:
        (idle,) = validated(stream.until())["ports"]
        assert (idle["name"], idle["tx_bytes_per_second"], idle["rx_bytes_per_second"]) == ("mlx5_0", 0, None)
        (tmp_path / "new").write_text("7\n")
        (tmp_path / "new").rename(port / "counters/symbol_error")
        assert stream.until(lambda frame: frame["ports"][0]["errors"])["ports"][0]["errors"] == {"symbol_errors": 7}
    with on_screen("ibtop", "--sysfs", tmp_path, *QUICK) as screen:
        screen.wait_for("healthy")
        (port / "state").write_text("1: DOWN\n")
        (port / "phys_state").write_text("2: Polling\n")
        screen.wait_for("links: 1 down")
    wrong = run("ibtop", "--sysfs", tmp_path, "-C", "mlx5_9")
    assert wrong.code == 3
    assert "there are mlx5_0 port 1" in wrong.err


@pytest.mark.parametrize("tree", ["h100", "node-exporter", "procfs"])
def test_local_lists_every_port_of_real_hosts(tree):
    root = real_file(f"sysfs/{tree}")
    (frame,) = frames_in(run("ibtop", "--sysfs", root, "--json", "-n", 1, *QUICK).out)
    expected = {(path.parts[-3], int(path.name)) for path in root.glob("class/infiniband/*/ports/*")}
    assert {(port["name"], port["port"]) for port in validated(frame)["ports"]} == expected


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--demo", "-d", "0"), "--delay"),
        (("--demo", "-n", "x"), "--frames"),
        (("--demo", "--view", "ports"), "is not one of hosts"),
        (("--demo", "--keep", "1h"), "--record"),
        (("--demo", "--record", "/nonexistent/r", "--keep", "12"), "needs a unit"),
        (("--demo", "--hosts", "nosuch"), "nosuch"),
        (("--demo", "--job", "9"), "no job 9"),
        (("--demo", "--local"), "--local"),
        (("--replay", "/nonexistent"), "No such file"),
        (("--replay", __file__), "is not a recording"),
    ],
)
def test_wrong_usage_is_named(options, cause):
    result = run("ibtop", *options)
    assert (result.code, result.out) == (2, "")
    assert cause in result.err


def test_a_saved_fabric_gives_one_frame_with_totals_and_no_rates():
    saved = run("ibwalk", "--demo", "--counters", "--json").out
    errors = run("ibtop", "--from", "-", "--view", "errors", stdin=saved)
    assert errors.code == 0 and re.search(r"rail2:12 +gpu12 mlx5_2 +SymbolErrorCounter", errors.out)
    frame = validated(run("ibtop", "--from", "-", "--json", stdin=saved).json())
    assert {port["tx_bytes_per_second"] for port in frame["ports"]} == {None}
    dump = run("ibtop", "--from", "-", "--json", stdin=run("ibwalk", "--demo=4", "--format", "ibnetdiscover").out)
    assert dump.code == 4 and [port["cause"] for port in validated(dump.json())["ports"]] == ["not_in_file"] * 8
