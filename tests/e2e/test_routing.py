"""Credit loops and balance beside ibdmchk, under ibsim and OpenSM's engines."""

import json
import random
import re
import shutil
from collections import Counter

import pytest
from checks import validated
from ibdmchk import LAB, engine_used, judge, make_topology, routed
from rig import DATA, fattree, run

RING = ("ring", 5)
GAPS = ("tree", 4, 4, 2, "1-3", "1-4", "2-1", "2-4", "3-1", "3-2", "4-2", "4-3")
TREE = ("tree", 4, 2, 2)
ONLY = ("--only", "credit-loop,route-broken,multicast-broken", "--json")


def roots(folder, *lids):
    path = folder / "roots"
    path.write_text("".join(f"0x0c42a103{16 * lid:08x}\n" for lid in lids))
    return path


def loops(result):
    return [finding for finding in result.json()["findings"] if finding["check"] == "credit-loop"]


def verdict(result):
    """In ibdmchk's words, with two more: a loop that lanes may break, and one that needs routes between switches."""
    if any(finding["check"] == "route-broken" for finding in result.json()["findings"]):
        return "missing"
    words = {"error": "loop", "warning": "possible", "note": "switches"}
    return words[loops(result)[0]["severity"]] if loops(result) else "clean"


def without_lanes(fabric):
    return run("ibdoctor", "--from", "opensm-subnet.lst", "--tables", "opensm.fdbs", *ONLY, cwd=fabric.folder)


def assert_same_verdicts(fabric, lanes=False):
    """Gives the verdict on the traffic of hosts, with lanes."""
    theirs, plain = judge(fabric, "-M", lanes=lanes).verdict, judge(fabric).verdict
    ours = verdict(fabric.run("ibdoctor", *ONLY))
    assert ours.replace("switches", "clean") == theirs
    assert verdict(without_lanes(fabric)).replace("switches", "clean").replace("possible", "loop") == plain
    if plain == theirs == "clean" and (with_switches := judge(fabric, "-a").verdict) != "missing":
        assert ours.replace("switches", "loop") == with_switches
    return ours


def assert_same_figures(fabric):
    theirs, ours = judge(fabric), validated(fabric.run("ibwalk", "routes", "--json").json())
    for title, member in (("LFT ROUTE HOP HISTOGRAM", "routes"), ("MIN HOP HISTOGRAM", "if_shortest")):
        assert {row["links"]: row[member] for row in ours["lengths"] if row[member]} == theirs.histogram(title)
    loads = Counter()
    for each in ours["loads"]:
        loads.update({bar["destinations"]: bar["ports"] for bar in each["histogram"]})
    # ibdmchk leaves out some of the ports that carry nothing.
    assert {**loads, 0: None} == {**theirs.histogram("NUM DLIDS HISTOGRAM"), 0: None}
    return ours


@pytest.mark.parametrize(
    ("shape", "options", "root", "engine", "expected"),
    [
        (RING, "-R minhop", None, "minhop", "loop"),
        (RING, "-R updn", None, "minhop", "loop"),
        (RING, "-R ftree", None, "minhop", "loop"),
        (RING, "-R updn", 6, "updn", "clean"),
        (RING, "-R nue", None, "nue", "switches"),
        (RING, "-R lash -Q", None, "lash", "clean"),
        (RING, "-R dfsssp -Q", None, "dfsssp", "clean"),
        (RING, "-R nue -Q --nue_max_num_vls 2", None, "nue", "clean"),
        (RING, "-R lash -Q -F LAB/one-lane.conf", None, "lash", "loop"),
        (RING, "-R updn -S LAB/ring5.sadb", 9, "updn", "loop"),
        (GAPS, "-R minhop", None, "minhop", "loop"),
        (GAPS, "-R updn", 13, "updn", "clean"),
        (GAPS, "-R ftree", None, "ftree", "missing"),
        (TREE, "-R ftree", None, "ftree", "clean"),
        ((*TREE, "1-2"), "-R updn", None, "updn", "clean"),
        (None, "-R minhop", None, "minhop", "switches"),
        (("torus", 5, 5), "-R torus-2QoS -Q --torus_config LAB/torus5x5.conf", None, "torus-2QoS", "clean"),
    ],
)
def test_each_recipe_has_the_verdict_of_ibdmchk(tmp_path, shape, options, root, engine, expected):
    topology = make_topology(tmp_path, *shape) if shape else fattree(tmp_path, 128, 8)
    options = options.replace("LAB", str(LAB)) + (f" -a {roots(tmp_path, root)}" if root else "")
    with routed(topology, options) as fabric:
        assert engine_used(fabric) == engine
        assert assert_same_verdicts(fabric, lanes="-Q" in options) == expected
        if expected != "missing":
            assert_same_figures(fabric)

        saved = tmp_path / "saved.json"
        saved.write_text(fabric.run("ibwalk", "--json", "--routes").out)
        assert verdict(run("ibdoctor", "--from", saved, *ONLY)) == expected
        if "-Q" in options:
            assert verdict(run("ibdoctor", "--from", fabric.folder, *ONLY)) == expected


@pytest.mark.parametrize("seed", range(12))
def test_random_fabrics_with_missing_cables(tmp_path, seed):
    dice = random.Random(seed)
    leaves, spines, each = dice.randint(4, 7), dice.randint(4, 6), dice.randint(1, 3)
    # Each leaf keeps two neighbouring spines, and each spine a leaf, so that the fabric stays whole.
    spines = min(spines, leaves)
    optional = [(i, j) for i in range(leaves) for j in range(spines) if (j - i) % spines > 1]
    missing = [f"{i + 1}-{j + 1}" for i, j in optional if dice.random() < 0.8]
    root = roots(tmp_path, leaves * each + leaves + 1)
    options = ("-R minhop", f"-R updn -a {root}", "-R dnup", "-R sssp", "-R lash -Q", "-R nue")[seed % 6]
    with routed(make_topology(tmp_path, "tree", leaves, spines, each, *missing), options) as fabric:
        if assert_same_verdicts(fabric, lanes="-Q" in options) != "missing":
            assert_same_figures(fabric)


@pytest.mark.skipif(DATA is None, reason="needs FABRIC_INSPECT_DATA")
@pytest.mark.parametrize(("cluster", "routes"), [("avakas", 78_680), ("plafrim", 15_500)])
def test_real_tables(tmp_path, cluster, routes):
    saved = ("--from", DATA / f"topologies/{cluster}.ports", "--tables", DATA / "routes" / cluster)
    topology, tables = tmp_path / "real.topo", tmp_path / "real.lfts"
    topology.write_text(run("ibwalk", *saved[:2], "--format", "ibnetdiscover").out)
    tables.write_text("".join(path.read_text() for path in saved[3].glob("*.ibroute")))
    with routed(topology, f"-R file -U {tables}") as fabric:
        assert assert_same_verdicts(fabric) == verdict(run("ibdoctor", *saved, *ONLY))
        live = assert_same_figures(fabric)
    ours = run("ibwalk", "routes", *saved, "--json").json()
    assert (ours["routes"], ours["lengths"]) == (routes, live["lengths"])


@pytest.mark.parametrize(
    ("hosts", "radix", "engine"), [(128, 8, "minhop"), (128, 8, "ftree"), (128, 16, "minhop"), (100, 16, "updn")]
)
def test_a_perfect_fat_tree_is_balanced(tmp_path, hosts, radix, engine):
    with routed(fattree(tmp_path, hosts, radix), f"-R {engine}") as fabric:
        report = fabric.run("ibdoctor", "--only", "route-balance", "--json").json()
    assert (report["verdict"], report["findings"]) == ("clean", [])


def test_a_damaged_multicast_file_is_passed_over(tmp_path):
    with routed(make_topology(tmp_path, *RING), f"-R updn -a {roots(tmp_path, 9)} -S {LAB}/ring5.sadb") as fabric:
        (tmp_path / "run").mkdir()
        for name in ("opensm-subnet.lst", "opensm.fdbs", "opensm.mcfdbs"):
            shutil.copy(fabric.folder / name, tmp_path / "run")
    path = tmp_path / "run/opensm.mcfdbs"
    text = path.read_text()
    for variant in (text, "\ufeff" + text.replace("\n", "\r\n")):
        path.write_text(variant)
        assert "multicast group 0xc000" in loops(run("ibdoctor", "--from", path.parent, *ONLY))[0]["evidence"]
    path.write_text(text.replace("0x002", "0x0?2", 1))
    result = run("ibdoctor", "--from", path.parent, *ONLY)
    assert "passed over opensm.mcfdbs, whose line 4 is damaged" in result.err
    assert verdict(result) == "clean"


def test_the_command_of_impact_takes_out_what_it_says(tmp_path):
    with routed(make_topology(tmp_path, *TREE, "4-2"), "-R minhop") as fabric:
        result = fabric.run("ibwalk", "impact", "leaf4", "port", "3", "--json")
        impact = validated(result.json())
        assert (result.code, impact["routes"], impact["hosts_cut_off"]) == (1, 24, ["node07", "node08"])
        assert [(row["name"], row["kept"], row["cables"]) for row in impact["uplinks"]] == [("leaf4", 0, 1)]
        assert [each["command"] for each in impact["commands"]] == ["ibportstate -C ibsim0 -P 1 13 4 disable"]
        assert "leaf4" in fabric.run("ibnetdiscover").out
        fabric.run(*impact["commands"][0]["command"].split())
        left = fabric.run("ibnetdiscover").out
        assert ("spine1" in left, "leaf4" in left) == (True, False)


def test_the_commands_for_a_switch_need_none_of_its_links_and_can_be_undone(tmp_path):
    with routed(make_topology(tmp_path, *TREE), "-R minhop") as fabric:
        commands = [each["command"] for each in fabric.run("ibwalk", "impact", "spine1", "--json").json()["commands"]]
        assert [fabric.run(*command.split()).code for command in commands] == [0] * 4
        assert "spine1" not in fabric.run("ibnetdiscover").out
        assert [fabric.run(*command.replace("disable", "enable").split()).code for command in commands] == [0] * 4


def test_impact_gives_no_command_that_cuts_off_its_own_host(tmp_path):
    with routed(make_topology(tmp_path, *TREE, "1-2"), "-R minhop") as fabric:
        impact = validated(fabric.run("ibwalk", "impact", "spine1", "--json").json())
        assert (impact["commands"], len(impact["out_of_reach"]), impact["manager_cut_off"]) == ([], 4, True)
        assert "they would cut node01 off" in fabric.run("ibwalk", "impact", "leaf1:3").out


def test_a_link_in_init_is_no_spare_uplink_and_no_adaptive_path(tmp_path):
    with routed(make_topology(tmp_path, *TREE), "-R minhop") as fabric:
        snapshot = fabric.run("ibwalk", "--json", "--routes").json()
    nodes = {node["name"]: node for node in snapshot["nodes"]}
    for name, number in (("leaf2", 4), ("spine2", 2)):
        next(port for port in nodes[name]["ports"] if port["number"] == number)["state"] = "init"
    (tmp_path / "init.json").write_text(json.dumps(snapshot))
    impact = run("ibwalk", "--from", tmp_path / "init.json", "impact", "leaf2:3", "--json").json()
    assert (impact["hosts_cut_off"], impact["uplinks"][0]["kept"], impact["jobs"]) == (["node03", "node04"], 0, None)

    for node in snapshot["nodes"]:
        if node["kind"] == "switch":
            node["adaptive_routing"] = {"supported": True, "on": True, "sl_mask": 1, "private_tables": False}
    (tmp_path / "init.json").write_text(json.dumps(snapshot))

    def spines_used(target):
        text = run("ibwalk", "--from", tmp_path / "init.json", "path", "node01", target, "--json").out
        assert validated(json.loads(text))["adaptive_routing"] == "on"
        return set(re.findall(r"spine\d", text))

    assert (spines_used("node05"), spines_used("node03")) == ({"spine1", "spine2"}, {"spine1"})


def test_missing_multicast_tables_are_said_and_blame_nobody(tmp_path):
    with routed(make_topology(tmp_path, *TREE), "-R minhop") as fabric:
        files = [shutil.copy(fabric.folder / name, tmp_path) for name in ("opensm-subnet.lst", "opensm.fdbs")]
    result = run("ibdoctor", "--from", files[0], "--tables", files[1], "--json")
    assert result.code == 0 and "the verdict covers only unicast" in result.out

    folder = tmp_path / "tables"
    folder.mkdir()
    shutil.copy(files[1], folder)
    (folder / "cut").write_text("Switch 0x0c42a10300000090\nLID    : Out Port(s)\n0xC000 : 0x001  0x002  0x003 \n")
    result = run("ibdoctor", "--from", files[0], "--tables", folder, "--json")
    assert result.code == 0 and "leaves out the multicast tables of spine1" in result.out


def test_impact_and_findings_name_the_jobs_of_the_demo():
    impact = validated(run("ibwalk", "--demo", "impact", "spine2", "--json").json())
    assert impact["jobs"]
    assert (impact["hosts_cut_off"], len(impact["commands"])) == ([], 36)
    text = run("ibwalk", "--demo", "impact", "rail1:55").out
    assert re.search(r"^rail1 +31 of 32 +96%$", text, re.MULTILINE)
    assert re.search(r"^  ibportstate (-D )?[\d,]+ \d+ disable$", text, re.MULTILINE)


@pytest.mark.parametrize(("thing", "message"), [("rail1:99", "port"), ("nothing", "nothing"), ("gpu01:1", "8 nodes")])
def test_impact_refuses_what_it_cannot_place(thing, message):
    result = run("ibwalk", "--demo", "impact", thing)
    assert (result.code, result.out) == (2, "")
    assert message in result.err


def test_without_tables_impact_counts_shortest_paths_and_says_so(tmp_path):
    topology = make_topology(tmp_path, *TREE)
    result = run("ibwalk", "--from", topology, "impact", "leaf1:3", "--json")
    assert (result.code, result.json()["counted_by"], result.json()["routes"]) == (4, "shortest_paths", 24)
    assert run("ibwalk", "--from", topology, "routes").code == 4
    assert run("ibdoctor", "--from", topology).code == 0


@pytest.mark.parametrize(
    ("command", "way_out"),
    [
        (("ibdoctor", "--watch", 0), "--skip route-broken,credit-loop,route-balance leaves them out"),
        (("ibdoctor", "--only", "route-broken,link-down", "--watch", 0), "--skip route-broken leaves them out"),
        (("ibwalk", "--routes", "gaps"), "neither --routes nor --all"),
        (("ibwalk", "routes"), "--from with --tables"),
        (("ibwalk", "impact", "spine0001"), "--from with --tables"),
    ],
)
def test_a_long_reading_of_tables_is_announced(command, way_out):
    # 7,000 hosts and 910 switches have LIDs in 124 blocks, and each switch is first asked for its top.
    (notice,) = [line for line in run(*command, "--demo=7000").err.splitlines() if "SMPs" in line]
    assert "reading the forwarding tables takes about 114,000 SMPs" in notice and way_out in notice


def test_nothing_is_announced_where_few_tables_are_read():
    skipping = ("--skip", "route-broken,credit-loop,route-balance")
    for options in (("--demo=7000", *skipping), ("--demo=7000", "--hosts", "node00001,node07000"), ("--demo=500",)):
        assert "SMPs" not in run("ibdoctor", "--watch", 0, *options).err
