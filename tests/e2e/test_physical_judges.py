"""Our simulator and our decoders, each beside a description of the bytes that was written elsewhere."""

import json
import math
import re
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from rig import RIG, run, stand_in

TABLES = Path("/usr/share/mstflint/prm_dbs/switch/ext/register_access_table.adb")


def ask_simulator(fabric, lid, mgmt_class, attribute, modifier, payload):
    """The attribute of the answer."""
    start = 32 if mgmt_class == 0x0A else 64
    header = bytes([1, mgmt_class, 1, 1]) + bytes(12) + attribute.to_bytes(2) + bytes(2) + modifier.to_bytes(4)
    request = (header.ljust(start, b"\0") + payload).ljust(256, b"\0")
    result = run(sys.executable, RIG / "raw_mads.py", env=stand_in(fabric), stdin=f"{lid} {request.hex()}\n")
    answer = bytes.fromhex(result.out)
    assert answer[3:6] == b"\x81\0\0", result.err
    return answer[start:]


def bits_of(position):
    """An offset or a size in the tables: bytes, and after the dot bits."""
    whole, _, bits = position.partition(".")
    return int(whole, 16) * 8 + int(bits or 0)


class Layout:
    """A node of mstflint's tables, over some bytes. Bits count from the low end of each big-endian word."""

    def __init__(self, nodes, name, data):
        self.nodes, self.data = nodes, data
        self.fields = {field.get("name"): field for field in nodes[name].iter("field")}

    def span(self, name):
        return bits_of(self.fields[name].get("offset")), bits_of(self.fields[name].get("size"))

    def bytes(self, name):
        offset, size = self.span(name)
        return self.data[offset // 8 : (offset + size) // 8]

    def __getitem__(self, name):
        if name not in self.fields:
            return self[f"{name}_high"] << 32 | self[f"{name}_low"]
        offset, size = self.span(name)
        return int.from_bytes(self.data[offset // 32 * 4 :][:4]) >> offset % 32 & (1 << size) - 1

    def __setitem__(self, name, value):
        offset, _ = self.span(name)
        word = slice(offset // 32 * 4, offset // 32 * 4 + 4)
        self.data[word] = (int.from_bytes(self.data[word]) | value << offset % 32).to_bytes(4)

    def text(self, name):
        return self.bytes(name).strip(b" \0").decode()

    def part(self, name, node, skip=0):
        return Layout(self.nodes, node, self.bytes(name)[skip:])


class Switch:
    """One switch of the demo: what ibwalk made of it, and its registers by mstflint's tables."""

    def __init__(self, nodes, snapshot, name):
        self.nodes = nodes
        self.ours = next(node for node in snapshot["nodes"] if node["name"] == name)
        (access,) = (node for key, node in nodes.items() if key.startswith("access_reg_summary_ctrl"))
        self.ids = dict(re.findall(r"(\w+)=(0x\w+)", access.find("field").get("enum")))

    def get(self, register, node, **indexes):
        request = Layout(self.nodes, node, bytearray(220))
        for name, value in indexes.items():
            request[name] = value
        lid, number = self.ours["ports"][0]["lid"], int(self.ids[register], 16)
        return Layout(self.nodes, node, ask_simulator(None, lid, 0x0A, 0x51, number, bytes(4) + request.data)[4:])

    def page(self, port, number, node, **more):
        answer = self.get("PDDR", "pddr_reg_ext", local_port=port, pnat=1, page_select=number, **more)
        return answer.part("page_data", node)

    def group(self, port, number, node):
        return self.get("PPCNT", "ppcnt_reg_ext", local_port=port, pnat=1, grp=number).part("counter_set", node)


@pytest.fixture(scope="module")
def switch():
    nodes = {node.get("name"): node for node in ElementTree.parse(TABLES).iter("node")}
    snapshot = run("ibwalk", "--demo", "--physical", "--json").json()
    return lambda name: Switch(nodes, snapshot, name)


def near(value):
    """The demo counts on between two runs."""
    return pytest.approx(value, rel=1e-3)


def test_error_counts_lie_where_the_register_tables_have_them(switch):
    rail = switch("rail2")
    ours = rail.ours["ports"][11]["physical"]
    counts = rail.group(12, 0x16, "phys_layer_stat_cntrs_ext")
    assert counts["time_since_last_clear"] == near(ours["seconds_since_clear"] * 1000)
    assert counts["phy_received_bits"] == near(ours["received_bits"])
    assert [counts[f"phy_raw_errors_lane{lane}"] for lane in range(4)] == near(ours["lane_raw_errors"])
    assert counts["phy_effective_errors"] == near(ours["effective_errors"]) != 0
    assert counts["phy_symbol_errors"] == near(ours["symbol_errors"]) != 0
    for kind, coefficient in (("raw", "raw_ber"), ("effective", "effective_ber"), ("symbol", "symbol_fec_ber")):
        stated = counts[f"{coefficient}_coef"] * 10 ** -counts[f"{kind}_ber_magnitude"]
        assert stated == pytest.approx(ours[f"{kind}_ber"], rel=0.1, abs=0)

    bins = rail.group(12, 0x23, "ppcnt_rs_fec_histograms_counters_ext").bytes("hist")
    assert [int.from_bytes(bins[8 * n : 8 * n + 8]) for n in range(16)] == near(ours["fec_histogram"])
    ranges = rail.get("PPHCR", "pphcr_ext", local_port=12, pnat=1)
    assert (ranges["num_of_bins"], ranges["hist_max_measurement"]) == (16, ours["fec_repairable_errors"])
    lowest = [ranges.part("bin_range", "pphcr_bin_range_ext", 4 * n)["low_val"] for n in range(16)]
    assert lowest == ours["fec_bin_errors"]
    plr = rail.group(12, 0x22, "ppcnt_plr_counters_ext")
    assert plr["plr_rcv_codes"] == near(ours["plr_received_codewords"])
    assert plr["plr_xmit_retry_codes"] == near(ours["plr_resent_codewords"])
    assert plr["plr_xmit_retry_events"] == near(ours["plr_retry_events"])


def test_a_links_state_and_reasons_do(switch):
    rail = switch("rail5")
    operation = rail.page(1, 0, "pddr_operation_info_page_ext")
    active = operation.part("link_active", "pddr_link_active_ib_ext")
    assert (operation["proto_active"], operation["phy_mngr_fsm_state"], operation["fec_mode_active"]) == (1, 3, 12)
    assert (active["link_width_active"], active["link_speed_active"]) == (1 << 2, 1 << 7)

    ours = rail.ours["ports"][46]["physical"]
    status, down = rail.page(47, 1, "pddr_troubleshooting_page_ext"), rail.page(47, 6, "pddr_link_down_info_page_ext")
    assert (status["status_opcode"], status.text("status_message")) == (ours["status_code"], ours["status"])
    assert (down["down_blame"], down["local_reason_opcode"], down["e2e_reason_opcode"]) == (1, 2, 2)
    assert (ours["link_down_side"], ours["link_down_reason"]) == ("local", "high BER")


def test_a_twin_modules_page_and_lanes_do(switch):
    rail = switch("rail2")
    ours = rail.ours["ports"][11]["module"]
    local_port = 55
    assert rail.get("PLIB", "plib_reg_ext", local_port=local_port)["ib_port"] == 12
    mapping = rail.get("PMLP", "pmlp_reg_ext", local_port=local_port)
    entries = (mapping.part("lane_module_mapping", "lane_2_module_mapping_ext", 4 * n) for n in range(mapping["width"]))
    lanes = [entry["tx_lane"] for entry in entries]
    assert lanes == ours["lanes"] == [4, 5, 6, 7]

    page = rail.page(12, 3, "pddr_module_info_ext", module_info_ext=1)
    texts = [page.text(f"vendor_{name}") for name in ("name", "pn", "sn", "rev")]
    assert texts == [ours[name] for name in ("vendor", "part", "serial", "revision")]
    assert (page["cable_type"], page["cable_identifier"], page["wavelength"]) == (2, 8, ours["wavelength_nm"])
    assert (page["temperature"] / 256, page["voltage"] / 1e4) == (ours["temperature_celsius"], ours["voltage_volts"])
    assert page["temperature_high_th"] / 256 == ours["temperature_high_alarm_celsius"]
    assert page["voltage_low_th"] / 1e4 == ours["voltage_low_alarm_volts"]
    for way in ("rx", "tx"):
        fields = [*(f"{way}_power_lane{lane}" for lane in lanes), f"{way}_power_low_th", f"{way}_power_high_th"]
        decoded = [*ours[f"{way}_power_dbm"], ours[f"{way}_power_low_alarm_dbm"], ours[f"{way}_power_high_alarm_dbm"]]
        assert [10 * math.log10(page[field] / 1000) for field in fields] == pytest.approx(decoded, abs=0.006)
    # These tables are older than the multiplier, which is 2 here.
    assert [page[f"tx_bias_lane{lane}"] * 0.004 for lane in lanes] == near(ours["tx_bias_milliamperes"])


def test_a_switchs_sensors_do(switch):
    leaf = switch("storage2")
    ours = leaf.ours["sensors"]
    chip, identity = leaf.get("MTMP", "mtmp_ext"), leaf.get("MSGI", "msgi_ext")
    assert [chip[name] / 8 for name in ("temperature", "max_temperature", "temperature_threshold_hi")] == [
        ours[f"{name}_celsius"] for name in ("temperature", "highest_temperature", "temperature_limit")
    ]
    assert (identity.text("serial_number"), identity.text("part_number")) == (ours["serial"], ours["part"])
    fans = leaf.get("MFCR", "mfcr_ext")
    assert fans["tacho_active_msb"] << 10 | fans["tacho_active"] == sum(1 << fan for fan in ours["fans"])
    assert [leaf.get("MFSM", "mfsm_ext", tacho=fan)["rpm"] for fan in (4, 5)] == ours["fans_rpm"][3:5]
    assert leaf.get("FORE", "fore_ext")["fan_under_limit"] == 1 << 5 and ours["fan_states"][4] == "too slow"
    assert leaf.get("MFSL", "mfsl_ext", tacho=1)["tach_min"] == 4000


@pytest.fixture
def edr_fabric(tmp_path):
    """Switch-IB 2 and ConnectX-5, which the simulator gives CableInfo and no register Gets."""
    snapshot = run("ibwalk", "--demo=41", "--firmware", "--json").json()
    for node in snapshot["nodes"]:
        node["device_id"] = 0xCF08 if node["kind"] == "switch" else 0x1017
        for port in node["ports"]:
            port |= {"speeds_supported": ["SDR", "EDR"], "speeds_enabled": ["SDR", "EDR"]}
            port["speed"] = port["speed"] and "EDR"
    (tmp_path / "edr.json").write_text(json.dumps(snapshot))
    return tmp_path / "edr.json"


def memory_of(fabric, lid, port):
    """As ethtool wants it: the low memory, then pages 0 to 3. The latched flags are left 0."""
    memory = bytearray(640)
    for page, first, end in ((0, 0, 3), (0, 22, 256), (3, 128, 256)):
        for address in range(first, end, 48):
            size = min(48, end - address)
            request = bytes([0x50, page, 0, address, 0, 0, 0, size])
            start = address + 128 * page
            memory[start : start + size] = ask_simulator(fabric, lid, 0x01, 0xFF60, port, request)[16 : 16 + size]
    return memory


def test_ethtool_decodes_a_modules_memory_as_we_do(edr_fabric, tmp_path):
    env = stand_in(edr_fabric) | {"STAND_IN_SYSFS": str(tmp_path / "sys")}
    leaf = next(n for n in run("ibwalk", "--physical", "--json", env=env).json()["nodes"] if n["name"] == "leaf0001")
    port = leaf["ports"][20]
    ours = port["module"]
    assert port["physical_missing"]["cause"] == "unsupported"

    (tmp_path / "memory").write_bytes(memory_of(edr_fabric, port["lid"], port["number"]))
    assert run("g++", "-shared", "-fPIC", "-o", tmp_path / "memory.so", RIG / "module_memory.cpp").code == 0
    preload = {"LD_PRELOAD": str(tmp_path / "memory.so"), "MODULE_MEMORY": str(tmp_path / "memory")}
    theirs = dict(re.findall(r"^\t(.*?) *: (.*)$", run("ethtool", "-m", "none0", env=preload).out, re.MULTILINE))

    def figure(name, unit):
        return pytest.approx(float(re.search(rf"(-?[\d.]+) ?{unit}\b", theirs[name])[1]), abs=0.011)

    assert [theirs[f"Vendor {name}"] for name in ("name", "PN", "SN")] == [ours["vendor"], ours["part"], ours["serial"]]
    assert ours["length_meters"] == figure("Length (Copper or Active cable)", "m")
    assert ours["wavelength_nm"] == figure("Laser wavelength", "nm")
    assert ours["temperature_celsius"] == figure("Module temperature", "degrees")
    assert ours["voltage_volts"] == figure("Module voltage", "V")
    for lane in range(4):
        assert ours["rx_power_dbm"][lane] == figure(f"Rcvr signal avg optical power(Channel {lane + 1})", "dBm")
        assert ours["tx_power_dbm"][lane] == figure(f"Transmit avg optical power (Channel {lane + 1})", "dBm")
        assert ours["tx_bias_milliamperes"][lane] == figure(f"Laser tx bias current (Channel {lane + 1})", "mA")
    limits = {
        "temperature_{}_celsius": ("Module temperature", "degrees"),
        "voltage_{}_volts": ("Module voltage", "V"),
        "rx_power_{}_dbm": ("Laser rx power", "dBm"),
        "tx_power_{}_dbm": ("Laser output power", "dBm"),
        "tx_bias_{}_milliamperes": ("Laser bias current", "mA"),
    }
    for member, (name, unit) in limits.items():
        for limit in ("low alarm", "low warning", "high warning", "high alarm"):
            assert ours[member.format(limit.replace(" ", "_"))] == figure(f"{name} {limit} threshold", unit)
