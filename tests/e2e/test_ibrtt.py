"""What ibrtt does without a verbs device: options, topology files, the meeting of ranks, and its loops' calls."""

import json
import os
import re
import socket
import subprocess

import pytest
from checks import real_file, validated
from rig import BUILD, ROOT, environment, run

NO_SUCH_ADAPTER = ("-C", "nonesuch")  # so that a machine with adapters behaves like one without


@pytest.fixture(autouse=True)
def outside_any_job(monkeypatch):
    for name in list(os.environ):
        if name.startswith(("SLURM_", "PMI_", "OMPI_", "MV2_", "IBRTT_")):
            monkeypatch.delenv(name)


@pytest.fixture
def meeting_point():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return ("--listen", "127.0.0.1", "--tcp-port", str(probe.getsockname()[1]))


@pytest.mark.parametrize("mode", [("loopback",), ("serve", "--listen", "127.0.0.1"), ("127.0.0.1",)])
def test_nothing_is_simulated_without_a_device(mode):
    result = run("ibrtt", *mode, *NO_SUCH_ADAPTER)
    assert (result.code, result.out) == (3, "")
    assert "no verbs device" in result.err


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("", "name a host"),
        ("serve --size 8", "give it to the client"),
        ("--bandwidth serve", "does not take --bandwidth"),
        ("loopback node02", "does not take a host"),
        ("loopback --leader node02", "does not take --leader"),
        ("loopback --size 2G", "not a size"),
        ("loopback --mtu 1500", "not one of 256"),
        ("loopback -n 0", "from 1 to"),
        ("loopback --operation atomic", "not one of send, write, read"),
        ("loopback --operation send --bandwidth", "streams writes and reads"),
        ("serve --secret-file /dev/null", "is empty"),
        ("matrix --slow-factor nan", "not a number above 1"),
        ("matrix", "no launcher"),
        ("topology --xml /dev/null", "not a whole topology"),
    ],
)
def test_wrong_usage_is_explained(arguments, words):
    result = run("ibrtt", *arguments.split())
    assert (result.code, result.out) == (2, "")
    assert words in result.err


def test_ranks_outside_slurm_need_a_leader():
    result = run("ibrtt", "matrix", env={"PMI_RANK": "1", "PMI_SIZE": "2"})
    assert result.code == 2
    assert "--leader HOST" in result.err


def test_a_job_without_any_device_cannot_be_inspected(meeting_point):
    result = run("mpirun", "-n", 3, "ibrtt", "matrix", "--leader", "127.0.0.1", *meeting_point, *NO_SUCH_ADAPTER)
    assert (result.code, result.out) == (3, "")
    assert result.err.count("no verbs device") == 1


def test_slurm_gives_the_meeting_point_and_the_name_of_a_rank_that_never_arrives(meeting_point):
    step = {"SLURM_STEP_NUM_TASKS": "3", "SLURM_STEP_NODELIST": "127.0.0.1,node[08-09]"}
    command = ("ibrtt", "matrix", "--json", "--wait", "3", *meeting_point, *NO_SUCH_ADAPTER)
    with subprocess.Popen(command, env=environment(step | {"SLURM_PROCID": "1"})) as follower:
        leader = run(*command, env=step | {"SLURM_PROCID": "0"})
    assert (leader.code, follower.returncode) == (1, 0)
    report = validated(leader.json())
    assert [(each["cause"], each["rank"]) for each in report["findings"]] == [
        ("unusable", 0),
        ("unusable", 1),
        ("absent", 2),
    ]
    assert (report["findings"][2]["host"], report["complete"]) == ("node09", False)


def test_topology_of_a_real_gpu_host():
    report = validated(run("ibrtt", "topology", "--json", "--xml", real_file("hwloc/h200-4gpu.xml")).json())
    places = {
        each["name"]: (each["numa_nodes"], each["gpu_nearness"], [gpu["name"] for gpu in each["nearest_gpus"]])
        for each in report["adapters"]
    }
    assert places["mlx5_0"] == ([1], "pcie_switch", ["cuda0"])
    assert places["mlx5_1"] == ([3], "package", ["cuda0", "cuda1"])
    assert places["mlx5_5"] == ([7], "pcie_switch", ["cuda3"])
    assert report["adapters"][0]["pcie_bytes_per_second"] == pytest.approx(63.015e9, rel=1e-4)


@pytest.mark.parametrize(
    ("name", "row"),
    [
        ("avakas-node001", "qib0 0000:04:00.0 - 0-1 0-11 -"),
        ("plafrim-mirage001", "mlx4_0 0000:05:00.0 - 0 0,2,4,6,8,10 0000:06:00.0 (same host bridge)"),
    ],
)
def test_topology_of_older_hosts_shows_what_is_unknown(name, row):
    result = run("ibrtt", "topology", "--xml", "-", stdin=real_file(f"hwloc/{name}.xml").read_text())
    assert [" ".join(line.split()) for line in result.out.splitlines()[1:]] == [row]


def test_the_timed_loops_hold_the_post_the_poll_and_one_clock_read():
    count = 1600
    profiles = [json.loads(line) for line in run(BUILD / "tests/loop-profile", count).out.splitlines()]
    calls = {each["operation"]: (each["posts"], each["receive_posts"], each["polls"]) for each in profiles}
    signalled = count // 16
    assert calls == {
        "send": (count, count, count + signalled),
        "write": (count, 0, signalled),
        "read": (count, 0, count),
    }
    assert {(each["clock_reads"], each["allocations"]) for each in profiles} == {(count + 1, 0)}


def test_the_manual_has_every_option():
    declared = set(re.findall(r'\{"(?:-\w,)?(--[a-z-]+)"', (ROOT / "tools/ibrtt/options.cpp").read_text()))
    documented = set(re.findall(r"\*(--[a-z-]+)\*", (ROOT / "man/ibrtt.1.scd").read_text()))
    assert "--peer-gid-index" in declared
    assert declared <= documented


def test_a_topology_that_crashes_hwloc_is_refused():
    sets = 'os_index="0" cpuset="0x1" nodeset="0x1" complete_nodeset="0x1"'
    parts = "".join(f'<object type="{kind}" {sets} complete_cpuset="0x1"/>\n' for kind in ("NUMANode", "PU"))
    machine = f'<object type="Machine" {sets}>\n{parts}</object>\n'
    xml = f'<?xml version="1.0"?>\n<topology version="2.0">\n{machine}</topology>\n'
    result = run("ibrtt", "topology", "--xml", "-", stdin=xml)
    assert result.code == 2 and "is not a whole topology" in result.err
