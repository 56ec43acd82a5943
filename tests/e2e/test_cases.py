"""Hosts and fabrics as sites have them, most rebuilt from public reports, and random hosts of the same kinds."""

import random
import tarfile

import pytest
from checks import validated
from rig import ROOT, run
from sysfs import write_function, write_nvlink_bridge

CASES = ROOT / "tests" / "cases"
FABRICS = CASES / "fabrics"


def unpacked(name, folder):
    with tarfile.open(CASES / "hosts" / f"{name}.tar.gz") as archive:
        archive.extractall(folder)
    return folder


def host_faults(sysfs, *options):
    """The checks that have an error or a warning, each with the adapters that it names."""
    result = run("ibdoctor", "host", "--json", "--sysfs", sysfs, "--skip", "locked-memory,cpu-locality", *options)
    found = {
        (finding["check"], fault["name"])
        for finding in validated(result.json())["findings"]
        for fault in finding["faults"]
        if finding["severity"] != "note"
    }
    assert result.code == (1 if found else 0)
    return found


@pytest.mark.parametrize(
    "name, checks",
    [
        ("nvswitch-bridge", {"host-port"}),
        ("disabled-rails", {"host-port"}),
        ("vanished-adapter", {"host-adapter"}),
        ("unbound-adapters", {"host-adapter"}),
        ("acs-on", {"pcie-acs"}),
        ("socket-direct", set()),
    ],
)
def test_a_host_gets_its_true_verdict(tmp_path, name, checks):
    assert {check for check, _ in host_faults(unpacked(name, tmp_path) / "sys")} == checks


def test_the_nvlink_bridge_is_no_slow_port(tmp_path):
    assert host_faults(unpacked("nvswitch-bridge", tmp_path) / "sys-healthy", "--expect", "400G") == set()


def test_a_port_without_counters_is_not_healthy(tmp_path):
    result = run("ibtop", "--sysfs", unpacked("local-no-counters", tmp_path) / "sys", "-b", "-n", 1, "-d", 0.1)
    assert result.code == 4 and "No counters from hfi1_0" in result.out and "healthy" not in result.out


DOWN = {"ports/1/state": "1: DOWN", "ports/1/phys_state": "3: Disabled"}
HOST_FAULTS = [
    ("host-port", DOWN | {"ports/1/lid": "0xffff", "ports/1/counters/port_rcv_data": "81234"}),
    ("host-port", {"ports/1/state": "2: INIT", "ports/1/lid": "0xffff"}),
    ("host-rate", {"ports/1/rate": "50 Gb/sec (1X HDR)"}),
    ("host-errors", {"ports/1/counters/symbol_error": "65535"}),
    ("host-flaps", {"ports/1/counters/link_downed": "200"}),
    ("pcie-link", {"device/current_link_width": "4"}),
]
SOUND_ODDITIES = [
    ("mlx5_20", DOWN | {"ports/1/lid": "0xffff"}),
    ("mlx5_bond_0", {"ports/1/link_layer": "Ethernet", "ports/1/rate": "25 Gb/sec (1X EDR)"}),
    ("hfi1_0", {"ports/1/rate": "100 Gb/sec (4X EDR)"}),
    ("mlx5_21", {"device/physfn/class": "0x020700", "device/current_link_width": "0"}),
]


@pytest.mark.parametrize("seed", range(24))
def test_a_random_host_is_blamed_for_what_was_planted_and_for_nothing_else(tmp_path, seed):
    dice = random.Random(seed)
    if dice.random() < 0.5:
        write_nvlink_bridge(tmp_path)
    planted = set()
    for number in range(4, 4 + dice.randint(1, 4)):
        check, changes = dice.choice(HOST_FAULTS) if dice.random() < 0.3 else (None, {})
        write_function(tmp_path, f"mlx5_{number}", f"0000:{16 + number:02x}:00.0", changes)
        planted |= {(check, f"mlx5_{number}")} if check else set()
    write_function(tmp_path, "mlx5_9", "0000:30:00.0")
    for number, (name, changes) in enumerate(dice.sample(SOUND_ODDITIES, dice.randint(0, 4))):
        write_function(tmp_path, name, f"0000:{64 + number:02x}:00.0", changes)
    assert host_faults(tmp_path) == planted


@pytest.mark.parametrize(
    "name, options, code, says",
    [
        ("other-adapter-names", (), 0, "Clean"),
        ("dragonfly-4-hosts-off", (), 0, "Clean"),
        ("torus-cable-missing", (), 0, "Skipped: uplinks-uneven"),
        ("rail-absent", ("--hosts", "n[01-02]", "--rail", "mlx5_0,mlx5_7"), 4, "no chosen host has mlx5_7"),
        ("rail-absent", ("--hosts", "n[01-02]", "--rail", "mlx5_4"), 1, "n02 lacks mlx5_4"),
        ("xdr-inner-router", ("--expect", "4xXDR"), 0, "Clean"),
    ],
)
def test_a_saved_fabric_gets_its_true_verdict(name, options, code, says):
    result = run("ibdoctor", "--from", FABRICS / f"{name}.topo", *options)
    assert result.code == code and says in result.out


def test_the_routers_inside_a_switch_have_no_cables():
    assert "8  8 1xXDR" in run("ibwalk", "--from", FABRICS / "xdr-inner-router.topo").out


def test_a_rate_that_is_unknown_is_shown_as_written_and_is_not_clean(tmp_path):
    dump = tmp_path / "newer.topo"
    dump.write_text((FABRICS / "xdr-inner-router.topo").read_text().replace("lid 5 1xXDR", "lid 5 1xGDR"))
    snapshot = run("ibwalk", "--from", dump, "--json")
    validated(snapshot.json())
    assert "1xGDR" in run("ibwalk", "links", "--from", "-", stdin=snapshot.out).out
    verdict = run("ibdoctor", "--from", dump)
    assert verdict.code == 4 and "its rate reads 1xGDR" in verdict.out


def test_a_plans_column_of_gigabits_is_its_rate():
    result = run("ibwalk", "diff", FABRICS / "plan-gbps.csv", FABRICS / "plan-gbps.topo")
    assert result.code == 1 and "runs at 4xHDR, planned 400" in result.out


@pytest.mark.parametrize(
    "command, hint",
    [
        (("ibwalk", "plan-gbps.topo"), "write --from plan-gbps.topo"),
        (("ibtop", "--demo", "400"), "write --demo=400"),
        (("ibdoctor", "--from", "plan-gbps.topo", "--hosts", "plan-gbps.csv"), "write @plan-gbps.csv"),
        (("ibwalk", "--from", "absent", "--from", "plan-gbps.topo"), "'plan-gbps.topo' is read, and 'absent' is not"),
    ],
)
def test_a_misplaced_argument_gets_a_hint(command, hint):
    assert hint in run(*command, cwd=FABRICS).err


def test_a_line_of_the_ignore_file_that_matches_nothing_is_named(tmp_path):
    (tmp_path / "ignore").write_text("link-degraded gpu07\nlink-degraded gpu70\nhost-port mlx5_1\n")
    options = ("--demo", "--only", "link-degraded", "--ignore", tmp_path / "ignore")
    assert "Unused: 1 line of the ignore file matches no fault: 'link-degraded gpu70'" in run("ibdoctor", *options).out
    assert validated(run("ibdoctor", *options, "--json").json())["unused_ignore_lines"] == ["link-degraded gpu70"]
