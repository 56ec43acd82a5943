"""--physical in every tool, on the demo."""

import csv
import io
import json

import pytest
from checks import validated
from exporter import Metrics
from rig import fattree, ibsim, run

PHYSICAL_CHECKS = {
    *("bit-errors", "link-margin", "module-limits", "module-firmware"),
    *("chip-hot", "fan-failed", "supply-failed"),
}


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("physical") / "demo.json"
    assert run("ibwalk", "--demo", "--physical", "--json", "-o", path).code == 0
    return path


def physical_faults(verdict):
    faults = (fault | {"check": each["check"]} for each in verdict["findings"] for fault in each["faults"])
    return [fault for fault in faults if fault["check"] in PHYSICAL_CHECKS]


def test_without_the_option_nothing_is_asked_and_the_checks_name_it():
    result = run("ibdoctor", "--demo=8", "--watch", 0.05, "--json")
    skipped = {each["check"] for each in result.json()["skipped"] if "--physical" in each["detail"]}
    assert (result.code, result.json()["verdict"], skipped) == (0, "clean", PHYSICAL_CHECKS)
    assert '"module' not in run("ibwalk", "--demo=8", "--all", "--json").out
    cables = run("ibwalk", "--demo=8", "cables")
    assert cables.code == 4 and "--physical" in cables.err and "node00008" in cables.out


def test_a_sound_fabric_is_clean_with_it():
    result = run("ibdoctor", "--demo=50", "--physical", "--watch", 0.05)
    assert (result.code, result.out.split(":")[0]) == (0, "Clean"), result.out
    assert "--physical" not in result.out


def test_the_doctor_finds_the_demos_faults_live_and_saved(saved):
    live = validated(run("ibdoctor", "--demo", "--physical", "--json", "--only", ",".join(PHYSICAL_CHECKS)).json())
    faults = physical_faults(live)
    assert [(fault["check"], fault["summary"].split(" <-> ")[0]) for fault in faults] == [
        ("bit-errors", "rail2 port 12 (1/6/2)"),
        ("module-limits", "spine4 port 9 (1/5/1)"),
        ("module-limits", "gpu23 mlx5_6 port 1"),
        ("link-margin", "rail3 port 41 (1/21/1)"),
        ("fan-failed", "storage2 has a failed fan"),
    ]
    again = physical_faults(run("ibdoctor", "--from", saved, "--json").json())
    assert [fault["summary"] for fault in again] == [fault["summary"] for fault in faults]


def test_other_findings_gain_the_part_to_service_and_the_firmwares_reason():
    text = run("ibdoctor", "--demo", "--physical", "--watch", 0.2).out
    assert text.count("Do: replace the module at gpu12 mlx5_2 port 1, whose transmitter is weak") == 1
    assert "Do: clean the fibre's connectors, first at gpu23 mlx5_6 port 1" in text
    assert "the firmware says: Signal not detected" in text and "high BER, begun by rail5 port 47" in text


def test_cables_are_listed_with_both_ends_in_each_form(saved):
    validated(json.loads(saved.read_text()))
    listing = validated(run("ibwalk", "cables", "--from", saved, "--json").json())["cables"]
    rows = list(csv.DictReader(io.StringIO(run("ibwalk", "cables", "--from", saved, "--format", "csv").out)))
    table = run("ibwalk", "cables", "--from", saved)
    links = len(run("ibwalk", "--from", saved, "--format", "csv").out.splitlines()) - 1
    assert table.code == 0 and len(listing) == len(rows) == len(table.out.splitlines()) - 1 == links

    (row,) = (row for row in rows if row["from_name"] == "store02 mlx5_0")
    assert row["from_serial"] == row["to_serial"] + "-2" and row["from_serial"] in table.out
    assert (row["from_kind"], row["from_length_meters"], row["rate"]) == ("active cable", "10", "4xHDR")
    worst = min(listing, key=lambda cable: cable["margin_decades"])
    assert [(end["name"], end["shares_module_with"]) for end in worst["ends"]] == [
        ("gpu12 mlx5_2", []),
        ("rail2", [11]),
    ]


def test_sensors_are_listed_in_each_form(saved):
    devices = validated(run("ibwalk", "sensors", "--from", saved, "--json").json())["devices"]
    rows = list(csv.DictReader(io.StringIO(run("ibwalk", "sensors", "--from", saved, "--format", "csv").out)))
    assert [device["name"] for device in devices] == [row["name"] for row in rows]
    assert [row["name"] for row in rows if row["fan_status"] == "ERROR"] == ["storage2"]
    assert all(40 < device["sensors"]["temperature_celsius"] < 70 for device in devices)
    assert "11 of 12 OK" in run("ibwalk", "sensors", "--from", saved).out
    assert run("ibwalk", "sensors", "--from", saved, "--format", "dot").code == 2


def test_show_has_everything(saved):
    port = run("ibwalk", "show", "rail3:41", "--from", saved).out
    assert all(name in port for name in ("Raw BER by lane", "FEC blocks by bin", "Receive power, dBm", "Fan speeds"))
    assert "Signal not detected" in run("ibwalk", "show", "rail5", "--from", saved).out


def test_diff_reads_modules_only_with_the_option(saved, tmp_path):
    serial = run("ibwalk", "cables", "--from", saved, "--json").json()["cables"][1]["ends"][0]["module"]["serial"]
    (tmp_path / "old.json").write_text(saved.read_text().replace(serial, "OLD"))
    (change,) = validated(run("ibwalk", "diff", tmp_path / "old.json", "--demo", "--physical", "--json").json())[
        "changes"
    ]
    assert (change["kind"], change["before"], change["after"]) == ("module_replaced", "OLD", serial)
    assert run("ibwalk", "diff", tmp_path / "old.json", "--demo").code == 0


def test_ibtop_lists_the_worst_cables_first_and_a_recording_keeps_them(tmp_path):
    view = ("-b", "-n", 1, "--view", "cables")
    live = run("ibtop", "--demo", "--physical", "-d", 0.2, "--record", tmp_path / "night.db", *view).out
    replayed = run("ibtop", "--replay", tmp_path / "night.db", *view).out
    for text in (live, replayed):
        rows = text[text.index("MARGIN") :].splitlines()[1:4]
        assert [row.split()[0] for row in rows] == ["gpu12", "gpu23", "rail3:41"]


def test_ibmetrics_serves_it_under_infiniband_exporters_names():
    result = run("ibmetrics", "--demo", "--physical", "--once")
    lint = run("promtool", "check", "metrics", stdin=result.out)
    assert (result.code, lint.code) == (0, 0), lint.err
    metrics = Metrics(result.out)
    (board,) = metrics.labels("switch_hardware_info", switch="storage2")
    guid = board["guid"]
    assert board["part_number"] == "MQM9790-NS2F" and {"serial_number", "firmware_version", "psid"} < board.keys()
    assert metrics.values("switch_fan_rpm", guid=guid, fan="5") == [0]
    assert metrics.labels("switch_fan_status_info", status="ERROR") == [{"guid": guid, "status": "ERROR"}]
    for name in ("status", "dc_power_status", "fan_status"):
        assert metrics.values(f"switch_power_supply_{name}_info", guid=guid, psu="1", status="OK") == [1]
    assert metrics.values("switch_power_supply_watts", guid=guid) == [310, 324]
    assert len(metrics.values("switch_temperature_celsius")) == 18
    assert max(metrics.values("switch_port_module_temperature_celsius")) == 83
    assert min(metrics.values("hca_port_module_receive_power_dbm", lane="2")) == -9.28
    assert len(metrics.values("switch_port_fec_blocks_total", guid=guid, port="1")) == 16
    assert metrics.labels("doctor_fault_info", check="fan-failed")[0]["name"] == "storage2"


def test_devices_without_the_capability_are_not_asked_and_no_fault(tmp_path):
    with ibsim(fattree(tmp_path, 8, 4)) as fabric:
        fabric.scenario("firmware 1-100 0x101b 20.39.1002 MT_0000000223")
        plain, asked = (fabric.run("ibdoctor", "--watch", 0.1, *more) for more in ((), ("--physical",)))
        assert (asked.code, fabric.report()["register_gets"]) == (plain.code, 0), asked.out
        assert "no device supports" in " ".join(asked.out.split())

        fabric.scenario("firmware 1-100 0x101b 20.39.1002 MT_0000000223", "register_us 200")
        cables = fabric.run("ibwalk", "cables", "--physical", "--hosts", "node[00001-00002]", "--json").json()["cables"]
        assert [end["physical"]["raw_ber"] for end in cables[0]["ends"]] == pytest.approx([4e-9, 4e-9], abs=1e-12)
        load = fabric.report()
        assert (load["sets"], load["vendor_repeats"], load["peak_gmps_per_target"]) == (0, 0, 1)
