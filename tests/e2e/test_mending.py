"""From a finding to a mended cable: labels, names, the fabric's file, the state file and the work list."""

import copy
import csv
import io
import json
import re
from datetime import datetime, timedelta

import pytest
from checks import real_file, validated
from rig import run


class Site:
    """A saved fabric that can be changed, and on which the days pass."""

    def __init__(self, folder, snapshot):
        self.folder, self.snapshot = folder, copy.deepcopy(snapshot)
        self.time, self.step = datetime(2026, 3, 1), timedelta(days=1)

    def node(self, name):
        return next(node for node in self.snapshot["nodes"] if node["name"] == name)

    def port(self, name, number=1):
        return next(port for port in self.node(name)["ports"] if port["number"] == number)

    def ends(self, name, number=1):
        near = self.port(name, number)
        far = next(node for node in self.snapshot["nodes"] if node["guid"] == near["peer"]["guid"])
        return near, next(port for port in far["ports"] if port["number"] == near["peer"]["port"])

    def set_width(self, name, number, width):
        for end in self.ends(name, number):
            end["width"] = width

    def unplug(self, name, number):
        for end in self.ends(name, number):
            end |= {"peer": None, "state": "down", "physical_state": "polling", "width": None, "speed": None}
            end["counters"]["values"]["link_downed"] += 1

    def switch_off(self, name):
        for port in self.node(name)["ports"]:
            if port["peer"]:
                self.unplug(name, port["number"])
        self.snapshot["nodes"] = [
            node
            for node in self.snapshot["nodes"]
            if node["name"] != name and any(port["peer"] for port in node["ports"])
        ]

    def forget_switch_names(self):
        for node in self.snapshot["nodes"]:
            if node["kind"] == "switch":
                node["name"] = node["description"] = "Quantum-2 Mellanox Technologies"

    def save(self):
        self.time += self.step
        self.snapshot["taken_at"] = self.time.isoformat() + "Z"
        for node in self.snapshot["nodes"]:
            for port in node["ports"]:
                port.get("counters", {})["read_at"] = self.snapshot["taken_at"]
        (self.folder / "now.json").write_text(json.dumps(self.snapshot))

    def run(self, tool, *options):
        self.save()
        return run(tool, "--from", "now.json", *options, cwd=self.folder)

    def night(self, *options):
        return self.run("ibdoctor", "--state", "state.json", "--only-new", *options)

    def write_plan(self):
        """The fabric as it is now, with a rack for each switch and a label on each cable."""
        rows = list(csv.DictReader(io.StringIO(self.run("ibwalk", "--format", "csv").out)))
        lines = ["from,from port,to,to port,Rack,Label"]
        for number, row in enumerate(rows):
            rack = "R" + (row["from_name"] if row["to_name"].startswith("spine") else row["to_name"])[-1]
            lines.append(f"{row['from_name']},{row['from_port']},{row['to_name']},{row['to_port']},{rack},C{number}")
        (self.folder / "plan.csv").write_text("\n".join(lines))


@pytest.fixture(scope="module")
def sound_fabric():
    """Four leaves and two spines of Quantum-2."""
    snapshot = run("ibwalk", "--demo=80", "--json", "--counters").json()
    for node in snapshot["nodes"]:
        if node["kind"] == "switch":
            node |= {"device_id": 0xD2F2, "port_count": 64}
            spare = {"peer": None, "state": "down", "physical_state": "polling", "width": None, "speed": None}
            node["ports"] += [copy.deepcopy(node["ports"][0]) | spare | {"number": number} for number in range(41, 65)]
        for port in node["ports"]:
            port["label"] = None
    return snapshot


@pytest.fixture
def site(tmp_path, sound_fabric):
    return Site(tmp_path, sound_fabric)


def rows_of(result):
    return list(csv.DictReader(io.StringIO(result.out)))


@pytest.mark.parametrize("spelling", ["rail5:1/24/1", "rail5 24/1", "rail5 port sw24p1", "rail5 port 47 (1/24/1)"])
def test_a_port_is_found_by_its_label(spelling, tmp_path):
    (node,) = validated(run("ibwalk", "--demo", "show", spelling, "--json").json())["nodes"]
    assert [(port["number"], port["label"]) for port in node["ports"]] == [(47, "1/24/1")]
    (tmp_path / "ignore").write_text(f"link-down {spelling}\n")
    options = ("--demo", "--only", "link-down", "--watch", 0)
    assert "rail5 port 47 (1/24/1) is down" in run("ibdoctor", *options).out
    assert run("ibdoctor", *options, "--ignore", tmp_path / "ignore").code == 0


def test_a_plan_may_give_labels(site):
    (site.folder / "plan.csv").write_text("a,port,b,port\nnode00003 mlx5_0,1,leaf0001,sw2p1\n")
    assert "node00003" not in site.run("ibwalk", "diff", "plan.csv").out
    (site.folder / "plan.csv").write_text("a,port,b,port\nnode00003 mlx5_0,1,leaf0001,70/1\n")
    assert "line 2: no port of leaf0001 is known to have the label 70/1" in site.run("ibwalk", "diff", "plan.csv").err


def test_both_ports_of_a_cage_are_one_finding_and_one_row(site):
    site.unplug("leaf0001", 23)
    site.unplug("leaf0001", 24)
    (finding,) = site.run("ibdoctor", "--json").json()["findings"]
    assert finding["summary"] == "both ports of cage 12 of leaf0001 are at fault" and "module" in finding["remedy"]
    assert len(rows_of(site.run("ibdoctor", "--format", "csv"))) == 1


def test_the_real_ndr_cluster_has_ten_such_cages():
    report = run("ibdoctor", "--from", real_file("topologies/ndr-cluster.topo"), "--json").json()
    evidence = "".join(fault["evidence"] for finding in report["findings"] for fault in finding["faults"])
    assert sum(len(cages.split(", ")) for cages in re.findall(r"both ports of cages? ([\d, ]+), so", evidence)) == 10


@pytest.mark.parametrize("name", ["director-putty.topo", "ndr-cluster.topo", "plafrim.ports"])
def test_lines_of_findings_fit_120_columns(name):
    lines = run("ibdoctor", "--from", real_file(f"topologies/{name}"), "-v").out.splitlines()
    assert len(lines) > 10 and max(map(len, lines)) <= 120


def test_a_switch_without_a_name_is_told_by_its_place_and_gets_one(site):
    site.write_plan()
    guid = site.node("leaf0002")["guid"]
    site.set_width("leaf0002", 30, "1x")
    site.forget_switch_names()
    (finding, _) = site.run("ibdoctor", "--json").json()["findings"]
    assert f"the switch {guid} is the leaf of node[00021-00040]" in finding["evidence"]
    assert "Mellanox" not in finding["summary"]

    def names(*options):
        text = site.run("ibwalk", "--format", "node-name-map", *options).out
        (site.folder / "map").write_text(text)
        return dict(re.findall(r'^(0x\w+) "(.*)"$', text, re.M))

    assert names("--plan", "plan.csv")[guid] == "leaf0002"
    by_place = names()
    assert by_place[guid] == "leaf-node00021" and len(set(by_place.values())) == 6
    site.switch_off("node00021 mlx5_0")
    assert names("--node-name-map", "map") == by_place
    site.snapshot["nodes"].remove(lost := site.node("node00041 mlx5_0"))
    next(
        port
        for node in site.snapshot["nodes"]
        for port in node["ports"]
        if (port["peer"] or {}).get("guid") == lost["guid"]
    )["peer"] = None
    (site.folder / "map").write_text(f'{lost["guid"]} "spare"\n')
    assert names("--node-name-map", "map")[lost["guid"]] == "spare"


def test_a_fabrics_file_gives_what_the_command_line_does_not(site):
    site.set_width("node00007 mlx5_0", 1, "2x")
    (site.folder / "etc").mkdir()
    (site.folder / "etc" / "my ignore").write_text("link-errors\n")
    settings = (
        "\ufeffCA = mlx5_3\r\n[main]\r\nexpect = 4xHDR\r\nignore = my ignore # ours\r\nexpect = node[00006,00007]=EDR"
    )
    (site.folder / "etc" / "a.conf").write_text(settings)

    def evidence(*options):
        result = site.run("ibdoctor", "--fabric", "etc/a.conf", "--json", *options).json()
        assert result["unused_ignore_lines"] == ["link-errors"]
        return result["findings"][0]["evidence"]

    assert "--expect" not in evidence() and "--expect" in evidence("--expect", "HDR")
    assert site.run("ibfw", "query", "--fabric", "etc/a.conf").code != 2
    (site.folder / "etc" / "a.conf").write_text("expekt = 4xHDR\n")
    assert "a.conf: there is no setting 'expekt'" in site.run("ibwalk", "--fabric", "etc/a.conf").err
    assert "/etc/fabric-inspect/absent.conf" in site.run("ibwalk", "--fabric", "absent").err


def test_a_week_of_nights(site):
    def night():
        result = site.night()
        return result.code, result.out

    errors = site.port("leaf0001", 5)["counters"]["values"]
    assert night() == night() == (0, "")
    errors["symbol_errors"] += 500
    code, text = night()
    assert code == 1 and "leaf0001 port 5 (1/3/1)" in text and "Status: new" in text
    errors["symbol_errors"] += 600
    assert night() == (0, "")
    errors["symbol_errors"] += 60_000
    code, text = night()
    assert code == 1 and "worse, first seen 2026-03-04" in text

    counters = site.port("leaf0001", 5).pop("counters")
    code, text = night()
    assert code == 4 and "Fixed" not in text
    site.port("leaf0001", 5)["counters"] = counters
    code, text = night()
    assert code == 0 and "Fixed: leaf0001 port 5" in text
    assert night() == (0, "")


def test_a_cable_keeps_its_id_and_its_last_peer_while_it_is_down(site):
    def faults():
        report = validated(site.run("ibdoctor", "--state", "state.json", "--json").json())
        assert report["fixed"] == []
        return [(each["check"], each["faults"][0]) for each in report["findings"] if each["severity"] != "note"]

    site.set_width("leaf0001", 5, "1x")
    ((_, first),) = faults()
    site.switch_off("node00005 mlx5_0")
    for worse in (True, False):
        ((check, fault),) = faults()
        assert (check, fault["peer"]["name"], fault["worse"]) == ("link-down", "node00005 mlx5_0", worse)
        assert (fault["id"], fault["status"], fault["first_seen"]) == (first["id"], "ongoing", first["first_seen"])
    validated(json.loads((site.folder / "state.json").read_text()))


def test_a_fault_that_was_not_looked_for_is_not_fixed(site):
    site.set_width("leaf0001", 5, "1x")
    assert site.night().code == 1
    for options in (("--skip", "link-degraded"), ("--hosts", "node[00021-00022]"), ()):
        result = site.night(*options)
        assert (result.code, result.out) == (0, "")


def test_a_few_quiet_hours_mend_nothing_and_the_work_list_has_every_open_fault(site):
    site.write_plan()
    site.night()
    site.port("leaf0001", 5)["counters"]["values"]["symbol_errors"] += 5000
    assert site.night("--plan", "plan.csv").code == 1
    site.step = timedelta(hours=3)
    state = (site.folder / "state.json").read_text()
    (row,) = rows_of(site.run("ibdoctor", "--state", "state.json", "--format", "csv"))
    assert (row["kind"], row["rack"], row["from_port"]) == ("link-errors", "R1", "5")
    assert (site.folder / "state.json").read_text() == state
    text = site.run("ibdoctor", "--state", "state.json").out
    assert "Fixed" not in text and "Not yet shown to be mended: leaf0001 port 5" in text


@pytest.mark.parametrize("narrowing", [("--hosts", "node[00021-00022]"), ("--only", "link-down")])
def test_a_narrowed_run_does_not_use_up_the_errors_of_the_rest(site, narrowing):
    site.night()
    site.port("leaf0001", 5)["counters"]["values"]["symbol_errors"] += 5000
    assert site.night(*narrowing).out == ""
    assert "SymbolErrorCounter +5,000" in site.night().out


def test_a_lower_rate_or_a_further_check_is_worse(site):
    site.set_width("leaf0001", 5, "2x")
    assert site.night().code == 1
    site.set_width("leaf0001", 5, "1x")
    assert "worse" in site.night().out
    site.port("leaf0001", 5)["counters"]["values"]["symbol_errors"] += 600
    assert "worse" in site.night().out
    assert site.night().out == ""


def test_a_fault_is_not_fixed_by_leaving_out_its_rate(site):
    assert site.night("--expect", "node00001=NDR").code == 1
    assert site.night().out == ""
    assert "Fixed" in site.night("--expect", "node00001=HDR").out


def test_a_lost_host_is_not_fixed_when_another_takes_its_port(site):
    site.night()
    sound, adapter = copy.deepcopy(site.port("leaf0001", 5)), copy.deepcopy(site.node("node00005 mlx5_0"))
    site.switch_off("node00005 mlx5_0")
    site.switch_off("node00006 mlx5_0")
    assert site.night().code == 1
    site.port("leaf0001", 6).update(sound | {"number": 6})
    adapter["ports"][0]["peer"]["port"] = 6
    site.snapshot["nodes"].append(adapter)
    assert not re.search("Fixed: .*node00006", site.night().out)


def test_a_dead_leaf_is_one_row_with_both_a_plan_and_a_state(site):
    site.write_plan()
    site.night("--plan", "plan.csv")
    site.switch_off("leaf0003")
    (row,) = rows_of(site.run("ibdoctor", "--state", "state.json", "--plan", "plan.csv", "--format", "csv"))
    assert row["rack"] == "R3" and "leaf0003" in row["problem"]
    assert "would overwrite" in site.run("ibdoctor", "--plan", "plan.csv", "--save", "plan.csv").err


@pytest.mark.parametrize("after_a_night_without", [False, True])
def test_a_new_master_is_told_once(site, after_a_night_without):
    site.night()
    if after_a_night_without:
        managers, site.snapshot["subnet_managers"] = site.snapshot["subnet_managers"], []
        site.night()
        site.snapshot["subnet_managers"] = managers
    site.snapshot["subnet_managers"][0]["guid"] = site.node("node00002 mlx5_0")["guid"]
    result = site.night()
    assert result.code == 1 and "the master subnet manager is now on node00002" in result.out
    assert site.night().out == ""


@pytest.mark.parametrize("damage", [lambda text: text[: len(text) // 2], lambda text: "", lambda text: "{}"])
def test_a_damaged_state_file_is_refused_and_left_alone(site, damage):
    site.night()
    state = site.folder / "state.json"
    state.write_text(text := damage(state.read_text()))
    result = site.night()
    assert (result.code, state.read_text()) == (2, text) and "it is left as it is" in result.err


@pytest.mark.parametrize("ending, code", [("until 2199-01-31", 0), ("2199-01-31", 0), ("until 2020-01-31", 1)])
def test_an_ignore_line_may_end_on_a_date(site, ending, code):
    site.set_width("leaf0001", 5, "1x")
    (site.folder / "ignore").write_text(f"link-degraded leaf0001 3/1 {ending} # ordered\n")
    result = site.run("ibdoctor", "--ignore", "ignore")
    assert (result.code, "Expired: 1 line" in result.out) == (code, bool(code))
    (site.folder / "ignore").write_text("link-degraded leaf0001 until 31.01.2027\n")
    assert "line 1: '31.01.2027' is not a date" in site.run("ibdoctor", "--ignore", "ignore").err


def test_the_work_list_is_in_order_of_rack_and_a_dead_leaf_is_one_row(site):
    site.write_plan()
    site.set_width("leaf0004", 5, "1x")
    site.port("leaf0004", 5)["module"] = {"read_at": "2026-03-01T00:00:00Z", "serial": "=MT2219"}
    site.switch_off("node00002 mlx5_0")
    site.switch_off("leaf0003")

    rows = rows_of(site.run("ibdoctor", "--plan", "plan.csv", "--format", "csv", "--save", "case.json"))
    assert [(row["rack"], row["kind"]) for row in rows] == [
        ("R1", "plan-mismatch"),
        ("R3", "plan-mismatch"),
        ("R4", "link-degraded"),
    ]
    assert "leaf0003 is in the plan, and not on the fabric" in rows[1]["problem"]
    ends = [rows[2][name] for name in ("from_name", "from_label", "from_serial", "to_name")]
    assert ends == ["leaf0004", "1/3/1", "'=MT2219", "node00065 mlx5_0"] and rows[2]["label"].startswith("C")
    assert rows_of(run("ibdoctor", "--from", site.folder / "case.json", "--format", "csv")) == rows

    assert [row["rack"] for row in rows_of(site.run("ibwalk", "diff", "plan.csv", "--format", "csv"))] == ["R1", "R3"]
    assert len([row for row in rows_of(site.run("ibdoctor", "--format", "csv")) if row["kind"] == "link-down"]) == 1


def test_tables_for_scripts(site):
    site.unplug("leaf0001", 23)
    nodes = validated(site.run("ibwalk", "nodes", "--json").json())["nodes"]
    assert len(nodes) == 86 and (nodes[0]["name"], nodes[0]["ports_up"]) == ("leaf0001", 39)

    def links(*options):
        return validated(site.run("ibwalk", "links", *options, "--json").json())["links"]

    assert (len(links()), len(links("leaf0001")), len(links("leaf0001", "--down"))) == (159, 39, 64)
    (down,) = links("leaf0001:23", "--down")
    assert (down["from"]["label"], down["to"], down["state"]) == ("1/12/1", None, "down")
    assert re.search(r"leaf0001 +23 \(1/12/1\) +- +polling", site.run("ibwalk", "links", "leaf0001", "--down").out)


def test_ibdoctors_page_has_its_verdict():
    result = run("ibdoctor", "--demo", "--format", "html", "--hosts", "gpu[07-08]", "--watch", 0)
    assert result.code == 1 and result.out.lower().startswith("<!doctype html>") and "runs at 2xNDR" in result.out
