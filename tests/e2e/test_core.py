"""Keys, partitions, planes and a driver that comes and goes: the tools' libibumad transport, on the stand-in."""

import json
import os
import signal
import subprocess

import pytest
from rig import environment, run, stand_in

SECRET = 0x5EC2E70000000000


class Host:
    """A machine whose adapters lead to simulated fabrics."""

    def __init__(self, folder, *fabrics, keys=False):
        self.sysfs = folder / "sys"
        self.env = stand_in() | {"STAND_IN_SYSFS": str(self.sysfs), "STAND_IN_FABRIC": ":".join(map(str, fabrics))}
        self.env |= {"STAND_IN_KEYS": hex(SECRET)} if keys else {}

    def run(self, *command):
        return run(*command, env=self.env)

    def watch(self, *options):
        command = ["ibtop", "--json", "-d", "0.05", *map(str, options)]
        return subprocess.Popen(command, env=environment(self.env), stdout=subprocess.PIPE, stderr=subprocess.PIPE)


def frame_where(program, holds):
    for _, line in zip(range(1000), program.stdout, strict=False):
        if holds(frame := json.loads(line)):
            return frame
    raise AssertionError("no such frame came")


@pytest.fixture
def saved(tmp_path):
    """Six hosts on one switch, with their firmware."""
    path = tmp_path / "fabric.json"
    path.write_text(run("ibwalk", "--demo=6", "--json", "--firmware").out)
    return path


def write_key_folder(folder, saved):
    """As OpenSM keeps it. In these fabrics a port's GUID is its node's."""
    nodes = json.loads(saved.read_text())["nodes"]
    folder.mkdir()
    for offset, name in enumerate(("guid2mkey", "guid2pmkey", "guid2vskey")):
        records = (f"{node['guid']} {SECRET + int(node['guid'], 16) + offset:#018x}\n\n" for node in nodes)
        (folder / name).write_text("".join(records))
    ends = ((node, port) for node in nodes for port in node["ports"] if port["peer"])
    records = (
        f"{node['guid']}:{port['number']} {port['peer']['guid']}:{port['peer']['port']}\n\n" for node, port in ends
    )
    (folder / "neighbors").write_text("".join(records))
    return folder


def test_stock_smpquery_needs_the_same_key_of_the_simulator(saved):
    env = stand_in(saved) | {"STAND_IN_KEYS": hex(SECRET)}
    key = SECRET + int(json.loads(saved.read_text())["origin"]["guid"], 16)
    assert run("smpquery", "-D", "portinfo", 0, env=env).code != 0
    assert "ProtectBits:.....................2" in run("smpquery", "-y", hex(key), "-D", "portinfo", 0, env=env).out


@pytest.mark.parametrize(
    "command",
    [
        ("ibwalk", "--json", "--counters", "--firmware", "--routes"),
        ("ibfw", "query", "--json"),
        ("ibdoctor", "--json", "--watch", 0),
        ("ibtop", "--json", "-n", 1, "-d", 0.05),
        ("ibmetrics", "--once"),
    ],
    ids=lambda command: command[0],
)
def test_every_tool_takes_keys_and_shows_none(tmp_path, saved, command):
    host = Host(tmp_path, saved, keys=True)
    locked_out = host.run(*command)
    assert locked_out.code != 0 and "--keys" in locked_out.out + locked_out.err
    let_in = host.run(*command, "--keys", write_key_folder(tmp_path / "opensm", saved))
    assert let_in.code == 0, let_in.err
    # The leading digits of every key, in both bases.
    for digits in ("5ec5b0", str(SECRET + 0x0002C90300000000)[:8]):
        assert digits not in (let_in.out + let_in.err).lower()


def test_a_running_monitor_takes_up_new_keys(tmp_path, saved):
    keys = write_key_folder(tmp_path / "opensm", saved)
    (keys / "guid2pmkey").rename(tmp_path / "later")
    with Host(tmp_path, saved, keys=True).watch("--keys", keys) as program:
        try:
            assert {port["cause"] for port in frame_where(program, bool)["ports"]} == {"class_ignored"}
            (tmp_path / "later").rename(keys / "guid2pmkey")
            frame_where(program, lambda frame: frame["complete"])
        finally:
            program.kill()


def test_a_limited_member_is_told_of_pkey(tmp_path, saved):
    fabric = json.loads(saved.read_text())
    for node in fabric["nodes"]:
        node["ports"][0]["partitions"] = ["0x7fff", "0x8001"]
    saved.write_text(json.dumps(fabric))
    host = Host(tmp_path, saved)
    assert host.run("ibwalk", "--json").code == 0
    limited = host.run("ibwalk", "--json", "--counters")
    assert limited.code == 4 and "limited membership of the partition (--pkey)" in limited.err
    assert host.run("ibwalk", "--json", "--counters", "--firmware", "--pkey", "0x8001").code == 0
    outside = host.run("ibwalk", "--counters", "--pkey", "0x8002")
    assert outside.code == 3 and "is in: 0x7fff, 0x8001" in outside.err
    assert host.run("ibwalk", "--pkey", "storage").code == 2


def test_planes_and_several_fabrics_on_one_host(tmp_path):
    host = Host(tmp_path, "planar", "split")

    def switches(*options):
        walked = host.run("ibwalk", "--json", "--counters", "--firmware", *options)
        assert walked.code == 0, walked.err
        return {node["name"]: len(node["ports"]) for node in walked.json()["nodes"] if node["kind"] == "switch"}

    chips = {f"plane{number}": 149 for number in range(1, 5)}
    assert switches() == switches("-C", "mlx5_0") == switches("-C", "smi0", "-P", 3) == chips
    assert switches("-C", "mlx5_1") == {"leaf": 129, "spine": 65}
    for tool in (("ibwalk",), ("ibdoctor", "--watch", 0), ("ibtop", "-b", "-n", 1, "-d", 0.1), ("ibfw", "query")):
        told = host.run(*tool)
        assert "mlx5_1 port 1" in told.err + told.out and "smi0" not in told.err
    assert host.run("ibwalk", "-C", "mlx5_1").err == ""


def test_reloads_of_the_driver_leak_no_descriptor_and_never_lead_to_another_fabric(tmp_path):
    host = Host(tmp_path, "planar", "split")
    away = tmp_path / "unloaded"
    with host.watch() as program:
        try:
            ports = len(frame_where(program, lambda frame: frame["complete"])["ports"])
            descriptors = []
            for _ in range(8):
                host.sysfs.rename(away)
                frame_where(program, lambda frame: frame["outage"])
                descriptors.append(min(len(os.listdir(f"/proc/{program.pid}/fd")) for _ in range(20)))
                (away / "class/infiniband/smi0").rename(tmp_path / "smi0")
                away.rename(host.sysfs)
                frame_where(program, lambda frame: "smi0 port 1 is gone" in frame["outage"])
                (tmp_path / "smi0").rename(host.sysfs / "class/infiniband/smi0")
                assert len(frame_where(program, lambda frame: frame["complete"])["ports"]) == ports
            assert descriptors[-1] <= descriptors[0]
            host.sysfs.rename(away)
            program.send_signal(signal.SIGTERM)
            program.communicate(timeout=30)
            assert program.returncode in (0, 4)
        finally:
            program.kill()
