"""Every tool's verdict on every link is ibdoctor's, on fabrics with random faults and on real ones."""

import json
import random
import re

import pytest
from checks import real_file
from rig import run

NO_ERRORS = {"symbol_errors": 0, "rcv_errors": 0, "link_downed": 0, "xmit_discards": 0, "tx_data": 1, "rx_data": 1}
REAL_DUMPS = [
    "avakas.ports",
    "cluster-144.topo",
    "director-putty.topo",
    "lab-loopback.topo",
    "lab-small.topo",
    "manpage-2007.topo",
    "ndr-cluster.topo",
    "plafrim.ports",
    "selene-compute.topo",
    "selene-storage.topo",
    "superbench.topo",
]


class Cabling:
    """A snapshot to plant faults in. A port is a GUID and a number, and a cable the set of its two ports."""

    def __init__(self, *source):
        self.snapshot = run("ibwalk", "--json", *source).json()
        self.ports = {(node["guid"], port["number"]): port for node in self.snapshot["nodes"] for port in node["ports"]}
        inner = {node["guid"] for node in self.snapshot["nodes"] if node["kind"] == "aggregation"}
        self.peers = {
            end: (port["peer"]["guid"], port["peer"]["port"])
            for end, port in self.ports.items()
            if port["peer"] and not inner & {end[0], port["peer"]["guid"]}
        }
        for number, node in enumerate(self.snapshot["nodes"]):
            if node["kind"] == "switch" or not node["host"]:
                node["name"] = node["description"] = f"{node['kind']}{number}"

    def cables(self, ends):
        return {frozenset((end, self.peers[end])) for end in ends if end in self.peers}

    def plant_faults(self, dice):
        """Returns the cables that have one."""
        for port in self.ports.values():
            port["counters"] = {"read_at": "2026-01-01T00:00:00Z", "tick": None, "values": dict(NO_ERRORS)}
            port["counters"]["saturated"] = []
        ends = dice.sample(sorted(self.peers), 6)
        for end in ends:
            both = (self.ports[end], self.ports[self.peers[end]])
            fault = dice.choice(["width", "errors", "flaps"])
            for port in both:
                if fault == "width":
                    port["width"] = "1x"
                elif fault == "flaps":
                    port["counters"]["values"]["link_downed"] = 90
            if fault == "errors":
                both[0]["counters"]["values"]["symbol_errors"] = 40_000
        return self.cables(ends)


def by_ibdoctor(cabling, path):
    findings = run("ibdoctor", "--from", path, "--json").json()["findings"]
    faults = [fault for finding in findings if finding["severity"] != "note" for fault in finding["faults"]]
    summaries = [finding["summary"] for finding in findings if finding["severity"] != "note"]
    ends = [(fault["guid"], fault["port"]) for fault in faults]
    # A swap is one fault, placed at its first adapter, and its words name the second.
    guids = {node["name"]: node["guid"] for node in cabling.snapshot["nodes"]}
    swaps = (re.fullmatch(r"\S+ and (\S+) of (\S+) are swapped", fault["summary"]) for fault in faults)
    ends += [(guids[f"{swap[2]} {swap[1]}"], 1) for swap in swaps if swap]
    return cabling.cables(ends), summaries


def by_the_drawing(cabling, path):
    text = run("ibwalk", "--from", path, "--format", "dot").out
    edges = re.findall(r'^  "(\w+)" -- "\w+" \[tooltip="port (\d+) to .*penwidth=3', text, re.M)
    return cabling.cables((guid, int(port)) for guid, port in edges)


def by_the_page(cabling, path):
    text = run("ibwalk", "--from", path, "--format", "html").out
    data, _ = json.JSONDecoder().raw_decode(text, re.search(r'\{\s*"source"', text).start())
    places = [place for finding in data["findings"] for fault in finding["faults"] for place in fault["places"]]
    return cabling.cables((data["nodes"][place["node"]]["guid"], place["port"]) for place in places)


def by_ibmetrics(cabling, path):
    text = run("ibmetrics", "--from", path, "--once").out
    places = re.findall(r'^infiniband_doctor_fault_info\{.*guid="(\w+)",port="(\d+)"', text, re.M)
    nodes = {port["port_guid"]: end[0] for end, port in cabling.ports.items()}
    return cabling.cables((nodes.get(guid, guid), int(port)) for guid, port in places)


def by_ibtop(cabling, path):
    """Each link's row has a switch's port at one end, or at both."""
    guids = {node["name"]: node["guid"] for node in cabling.snapshot["nodes"]}
    lines = run("ibtop", "--from", path, "-b", "--view", "links").out.splitlines()
    states = {}
    for line in lines:
        if place := re.search(r"\b(switch\d+):(\d+) ", line):
            states[guids[place[1]], int(place[2])] = line.split()[-1]
    assert cabling.cables(states) == cabling.cables(cabling.peers)
    return cabling.cables(end for end, state in states.items() if state not in ("ok", "stale")), lines[1]


def hold_against_ibdoctor(cabling, path):
    path.write_text(json.dumps(cabling.snapshot))
    blamed, summaries = by_ibdoctor(cabling, path)
    assert by_the_drawing(cabling, path) == blamed
    assert by_the_page(cabling, path) == blamed
    assert by_ibmetrics(cabling, path) == blamed
    not_ok, header = by_ibtop(cabling, path)
    assert not_ok == blamed
    assert not (summaries and "healthy" in header)
    summary = run("ibwalk", "--from", path).out
    assert all(each[:100] in summary for each in summaries[:3])
    assert ("No fault in what was read" in summary) == (not summaries)
    return blamed


@pytest.mark.parametrize("seed", range(6))
def test_on_random_faults(tmp_path, seed):
    dice = random.Random(seed)
    cabling = Cabling(f"--demo={dice.randint(50, 200)}")
    planted = cabling.plant_faults(dice)
    assert hold_against_ibdoctor(cabling, tmp_path / "planted.json") == planted


@pytest.mark.parametrize("name", REAL_DUMPS)
def test_on_a_real_fabric_with_its_own_faults_and_more(tmp_path, name):
    cabling = Cabling("--from", real_file(f"topologies/{name}"))
    cabling.plant_faults(random.Random(name))
    assert hold_against_ibdoctor(cabling, tmp_path / "planted.json")
