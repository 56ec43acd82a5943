"""Saved fabrics: real dumps, selections, ibwalk diff, and the exports beside the programs that read them."""

import csv
import io
import json
import os
import re
import xml.etree.ElementTree as ElementTree

import pytest
from checks import real_file, validated
from rig import fattree, host_id, ibsim, run, switch_id

# Tiers from the top, as the switches' names give them.
REAL_DUMPS = {
    "avakas.ports": [r" S\d+[AB]$", r" L\d+$"],
    "cluster-144.topo": ["ib[78]:", "ib[1-6]:"],
    "director-putty.topo": [r"/S\d+/", r"/L\d+/", "MQM8700"],
    "lab-loopback.topo": ["."],
    "lab-small.topo": ["."],
    "lone-adapter.topo": [],
    "manpage-2007.topo": ["."],
    "ndr-cluster.topo": ["IBSPINE", "IBLEAF"],
    "plafrim.ports": ["8500|8548", "."],
    "selene-compute.topo": ["CORE", "SPINE", "LG"],
    "selene-storage.topo": ["CORE", "SPINE", "LG"],
    "superbench.topo": [r"/S\d+/", r"/L\d+/", "MQM8700"],
}
AWKWARD_NAMES = ["=cmd|' /C calc'!A0", '</script><img src=x> "\\N &lt;', "n3,n4 w=99 # lid 7 \\"]


@pytest.fixture
def tree(tmp_path):
    """Hosts 1 to 12 on leaves with LIDs 13 to 15, under two spines."""
    return fattree(tmp_path, 12, 8)


@pytest.fixture
def awkward(tree):
    text = tree.read_text().replace('"leaf0001" lid 13 4xHDR', '"leaf0001" lid 13 1xHDR', 1)
    for number, name in enumerate(AWKWARD_NAMES, 1):
        text = text.replace(f"node{number:05} mlx5_0", name)
    tree.write_text(text)
    return tree


def exported(path, format, *options):
    result = run("ibwalk", "--from", path, "--format", format, *options)
    assert result.code == 0, result.err
    return result.out


def page_data(page):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', page, re.DOTALL)[1])


def changes_of(result):
    return [(change["kind"], change["name"]) for change in validated(result.json())["changes"]]


@pytest.mark.parametrize("name", REAL_DUMPS)
def test_a_real_dump_has_its_known_counts_and_tiers(name, tmp_path):
    path = real_file(f"topologies/{name}")
    sources = csv.DictReader(real_file("SOURCES.tsv").open(), delimiter="\t")
    known = next(row for row in sources if row["file"] == f"topologies/{name}")
    without_record = int(name == "superbench.topo")
    result = run("ibwalk", "--from", path, "--json")
    nodes = result.json()["nodes"]
    switches = sum(node["kind"] == "switch" for node in nodes)
    links = sum(port["peer"] is not None for node in nodes for port in node["ports"]) // 2
    assert result.code == 4 * without_record
    assert [switches, len(nodes) - switches - without_record, links] == [
        int(known[key]) for key in ("switches", "adapters", "links")
    ]

    patterns = REAL_DUMPS[name]
    for node in page_data(run("ibwalk", "--from", path, "--format", "html").out)["nodes"]:
        if node["kind"] == "switch":
            from_top = next(i for i, pattern in enumerate(patterns) if re.search(pattern, node["name"]))
            assert node["tier"] == len(patterns) - from_top, node["name"]

    for format in ("csv", "ibnetdiscover") if links else ("ibnetdiscover",):
        run("ibwalk", "--from", path, "--format", format, "-o", tmp_path / format)
        assert changes_of(run("ibwalk", "diff", tmp_path / format, path, "--json")) == []


def test_every_form_of_the_stock_tool_equals_the_walk(tree, tmp_path):
    with ibsim(tree) as fabric:
        for form in ([], ["-g"], ["--full"], ["-p"], ["-s", "-p"]):
            (tmp_path / "dump").write_text(fabric.run("ibnetdiscover", *form).out)
            result = fabric.run("ibwalk", "diff", "--lids", tmp_path / "dump")
            assert (result.code, result.out, result.err) == (0, "", ""), form


def test_diff_tells_the_silent_from_the_gone(tree, tmp_path):
    saved = tmp_path / "saved.json"
    with ibsim(tree) as fabric:
        fabric.scenario("firmware 1-12 0x101b 20.39.1002 MT_0000000223")
        fabric.run("ibwalk", "--json", "--counters", "--firmware", "-o", saved)
        diff = ("ibwalk", "diff", saved, "--json", "-t", "50", "--retries", "0")
        fabric.scenario("firmware 1-12 0x101b 20.39.1002 MT_0000000223", "firmware 2-2 0x101b 20.40.1000 MT_0000000223")
        fabric.console(f"PerformanceSet {switch_id(13)}[3] PortCounters.SymbolErrorCounter=9")
        assert changes_of(fabric.run(*diff)) == [("errors_risen", "leaf0001"), ("firmware_changed", "node00002 mlx5_0")]

        fabric.run("ibwalk", "--json", "-o", saved)
        fabric.console(f"Error {host_id(5)} 100")
        result = fabric.run(*diff)
        assert (result.code, changes_of(result)) == (4, [("not_seen", "node00005 mlx5_0")])
        fabric.run("ibwalk", "--json", "-t", "50", "--retries", "0", "-o", saved)
        assert fabric.run(*diff).code == 0
        fabric.console(f"Unlink {switch_id(15)}")
        result = fabric.run(*diff)
        assert (result.code, changes_of(result)) == (1, [("switch_gone", "leaf0003")])
        assert result.json()["changes"][0]["hosts"] == [f"node{number:05}" for number in range(9, 13)]


def test_a_plan_gives_a_work_list_with_its_own_columns(tree, tmp_path):
    rows = list(csv.DictReader(io.StringIO(exported(tree, "csv"))))
    rows[0]["to_port"], rows[1]["to_port"] = rows[1]["to_port"], rows[0]["to_port"]
    plan = tmp_path / "plan.csv"
    with plan.open("w", encoding="utf-8-sig", newline="") as out:
        writer = csv.DictWriter(
            out, ["Label", "to_name", "to_port", "from_name", "from_port"], delimiter=";", extrasaction="ignore"
        )
        writer.writeheader()
        writer.writerows(row | {"Label": f"C-{number}"} for number, row in enumerate(rows))
    result = run("ibwalk", "diff", plan, tree)
    assert result.code == 1
    assert [line.strip() for line in result.out.splitlines()[1:]] == ["line 2: Label C-0", "line 3: Label C-1"]
    assert changes_of(run("ibwalk", "diff", plan, tree, "--json")) == [("cables_swapped", "node00001 mlx5_0")]
    assert run("ibwalk", "diff", plan, tree, "--hosts", "node[00003-00012]").code == 0
    assert "is a cable list" in run("ibwalk", "--from", plan).err


def test_unmanaged_switches_go_by_guid_or_by_the_plan(tree, tmp_path):
    plan, bare, changed = (tmp_path / name for name in ("plan", "bare", "changed"))
    plan.write_text(exported(tree, "csv"))
    bare.write_text(re.sub(r"(leaf|spine)000\d", "Quantum Mellanox Technologies", tree.read_text()))
    changed.write_text(re.sub(".*b8599f0300000030.*|.*b8599f0300000031.*", "", bare.read_text()))
    assert run("ibwalk", "diff", bare, changed).out == "host gone  node00003, was at 0x0c42a103000000d0 port 3\n"
    result = run("ibwalk", "diff", plan, changed)
    assert result.out == (
        "cable missing  node00003 mlx5_0 port 1 to leaf0001 port 3; node00003 mlx5_0 was not found (line 4)\n"
    )
    assert "recognised 5 switches" in result.err


def test_diff_says_that_a_dump_has_lost_its_start(tree):
    text = tree.read_text()
    result = run("ibwalk", "diff", tree, "-", stdin=text[text.index("\n\n") :])
    assert (result.code, result.out) == (4, "") and "no record of node00001" in result.err


def test_hosts_rails_and_mapped_names_narrow_a_snapshot(tree, tmp_path):
    (tmp_path / "map").write_text('0xb8599f0300000020 "login ib0"\n')
    options = ("--from", tree, "--node-name-map", tmp_path / "map", "--json", "--hosts", "@-")
    result = run("ibwalk", *options, stdin="node00001.example.org slots=2\nlogin\nghost\n")
    names = [node["name"] for node in validated(result.json())["nodes"]]
    assert (result.code, names) == (4, ["leaf0001", "node00001 mlx5_0", "login ib0"])
    assert "1 host is not on the fabric: ghost" in result.err
    assert run("ibwalk", "--from", "-", "--json", stdin=result.out).out == result.out
    assert "storage" not in run("ibwalk", "--demo", "--format", "slurm", "--rail", "mlx5_[1-7]").out


@pytest.mark.parametrize(
    "text, message",
    [("", "is empty"), ("hello\n", "holds no topology"), ("PK\3\4\0", "workbook"), ('{"a": 1}', "schema")],
)
def test_what_is_no_topology_is_refused(text, message):
    result = run("ibwalk", "--from", "-", stdin=text)
    assert (result.code, result.out) == (2, "") and message in result.err


def test_output_is_replaced_whole_or_not_at_all(tree, tmp_path):
    folder = tmp_path / "out"
    folder.mkdir()
    target, link = folder / "target", folder / "link"
    target.write_text("old")
    target.chmod(0o640)
    link.symlink_to("target")
    export = ("ibwalk", "--from", tree, "--format", "csv", "-o", link)
    assert run(*export, "--hosts", "ghost").code == 2
    assert run("bash", "-c", 'trap "" XFSZ; ulimit -f 1; exec "$@"', "-", *export).code == 2
    assert target.read_text() == "old"
    with target.open() as reader:
        assert run(*export).code == 0
        assert reader.read() == "old"
    assert (target.read_text(), target.stat().st_mode & 0o777) == (exported(tree, "csv"), 0o640)
    assert link.is_symlink() and sorted(os.listdir(folder)) == ["link", "target"]


def test_names_stay_text_in_csv_dot_and_slurm(awkward):
    names = {row["from_name"] for row in csv.DictReader(io.StringIO(exported(awkward, "csv")))}
    assert {"'" + AWKWARD_NAMES[0], *AWKWARD_NAMES[1:]} <= names

    drawing = ElementTree.fromstring(run("dot", "-Tsvg", stdin=exported(awkward, "dot")).out)
    heights = {text.text: float(text.get("y")) for text in drawing.findall(".//{*}text")}
    assert {*AWKWARD_NAMES, "degraded: 1xHDR"} <= heights.keys()
    assert heights["spine0001"] == heights["spine0002"] < heights["leaf0001"] < heights["node00012 mlx5_0"]

    assert [line for line in exported(awkward, "slurm").splitlines() if not line.startswith("#")] == [
        "SwitchName=leaf0001 Nodes=node00004",
        "SwitchName=leaf0002 Nodes=node[00005-00008]",
        "SwitchName=leaf0003 Nodes=node[00009-00012]",
        "SwitchName=spine0001 Switches=leaf[0001-0003]",
    ]


@pytest.mark.parametrize("name", [None, "lab-small.topo", "cluster-144.topo", "superbench.topo", "plafrim.ports"])
def test_ibsim_loads_an_export_and_walks_the_same(name, awkward, tmp_path):
    original = real_file(f"topologies/{name}") if name else awkward
    run("ibwalk", "--from", original, "--format", "ibnetdiscover", "-o", tmp_path / "export.topo")
    with ibsim(tmp_path / "export.topo", subnet_manager=False) as fabric:
        result = fabric.run("ibwalk", "diff", "--lids", original)
    assert (result.code, result.out) == (4 if name == "superbench.topo" else 0, "")
