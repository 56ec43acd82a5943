"""From the words of a job's error to its host, and to the driver's counters."""

import ipaddress
import subprocess
import time
from pathlib import Path

import pytest
from checks import validated
from rig import environment, run
from sysfs import write_host


@pytest.fixture(scope="module")
def port():
    nodes = run("ibwalk", "--demo", "--json").json()["nodes"]
    return next(node["ports"][0] for node in nodes if node["description"] == "gpu12 mlx5_2")


def spellings(port):
    gid = ipaddress.IPv6Address(0xFE80 << 112 | int(port["port_guid"], 16))
    perftest = ":".join(f"{byte:02}" for byte in gid.packed)
    return [str(gid), gid.exploded, f"dgid={gid}", perftest, f"dlid={port['lid']}", hex(port["lid"])]


@pytest.mark.parametrize(
    "command",
    [
        ("ibwalk", "--demo", "links", "--hosts"),
        ("ibdoctor", "--demo", "--watch", 0, "--only", "link-degraded", "--hosts"),
    ],
)
def test_a_gid_or_a_lid_stands_for_its_host(port, command):
    by_name = run(*command, "gpu11,gpu12")
    assert "gpu" in by_name.out
    for address in spellings(port):
        assert run(*command, f"gpu11,{address}").out == by_name.out, address


def test_it_does_so_in_every_tool(port, tmp_path):
    gid = spellings(port)[0]
    (tmp_path / "hosts").write_text(f"gpu11\n{gid}\n")
    assert "gpu12 mlx5_2" in run("ibwalk", "--demo", "show", gid).out
    assert "gpu12 mlx5_2" in run("ibwalk", "--demo", "path", "gpu01", gid).out
    assert "gpu12" in run("ibfw", "query", "--demo", "--json", gid).out
    assert "gpu12" in run("ibwalk", "--demo", "nodes", "--hosts", f"@{tmp_path}/hosts").out
    top = run("ibtop", "--demo", "-n", 1, "-d", 0.1, "--view", "hosts,findings", "--hosts", gid)
    assert top.code == 0 and "gpu12" in top.out and "host-missing" not in top.out
    run("ibtop", "--demo", "-n", 1, "-d", 0.1, "-q", "--record", tmp_path / "r")
    assert " at gpu12:" in run("ibdoctor", "--replay", tmp_path / "r", "--hosts", gid).out


def test_an_address_that_is_no_hosts_says_what_it_is():
    for address, words in [("::ffff:10.1.0.2", "is the IP address 10.1.0.2"), ("fe80::1:2", "no host of")]:
        result = run("ibwalk", "--demo", "--hosts", address)
        assert result.code == 2 and words in result.err


def count(sysfs, **counters):
    """On a RoCE port."""
    files = {f"mlx5_0/ports/1/hw_counters/{name}": str(value) for name, value in counters.items()}
    return write_host(sysfs, 1, {"mlx5_0/ports/1/link_layer": "Ethernet", **files})


def transport_findings(report):
    findings = (each for each in validated(report)["findings"] if each["check"] == "host-transport")
    return {each["summary"].split()[-1]: each for each in findings}


def test_old_totals_of_the_driver_are_notes_that_say_what_they_mean(tmp_path):
    count(tmp_path, local_ack_timeout_err=7, packet_seq_err=0, np_ecn_marked_roce_packets=900, out_of_buffer="junk")
    found = transport_findings(run("ibdoctor", "host", "--sysfs", tmp_path, "--json").json())
    assert {name: each["severity"] for name, each in found.items()} == {"local_ack_timeout_err": "note"}
    assert "retry exceeded" in found["local_ack_timeout_err"]["evidence"]


def while_counting(sysfs, *command):
    count(sysfs, packet_seq_err=5, out_of_buffer=3)
    counter = sysfs / "class/infiniband/mlx5_0/ports/1/hw_counters/packet_seq_err"
    with (
        open(sysfs / "out", "w+") as out,
        subprocess.Popen([*map(str, command), "--sysfs", str(sysfs)], env=environment(), stdout=out) as program,
    ):
        while program.poll() is None:
            (sysfs / "next").write_text(f"{int(counter.read_text()) + 50}\n")
            (sysfs / "next").replace(counter)
            time.sleep(0.01)
        out.seek(0)
        return out.read()


def test_a_rising_counter_of_the_driver_is_a_warning(tmp_path):
    text = while_counting(tmp_path, "ibdoctor", "host", "--watch", 0.5, "--only", "host-transport")
    assert "warning  mlx5_0 port 1 is counting packet_seq_err" in text and "the peer missed a packet" in text
    assert "note     mlx5_0 port 1 has counted out_of_buffer" in text


def test_ibtop_shows_and_records_the_drivers_counters(tmp_path):
    views = ("--view", "errors,findings")
    text = while_counting(tmp_path, "ibtop", "-d", 0.3, "-n", 1, *views, "--record", tmp_path / "r")
    assert "(now +" in text and "is counting packet_seq_err" in text
    assert run("ibtop", "--replay", tmp_path / "r", *views).out == text
    (frame,) = validated(run("ibtop", "--replay", tmp_path / "r", "--json").json())["ports"]
    assert list(frame["driver_counters"]) == ["packet_seq_err"]
    assert transport_findings(run("ibdoctor", "--replay", tmp_path / "r", "--json").json())["packet_seq_err"]


def test_ibrtt_says_that_a_lid_takes_the_fabric():
    if Path("/sys/class/infiniband_mad").exists():
        pytest.skip("this host has a fabric")
    result = run("ibrtt", "lid37")
    assert result.code == 2 and "only the fabric can tell whose LID 'lid37' is" in result.err
