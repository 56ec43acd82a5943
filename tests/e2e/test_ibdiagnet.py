"""What sites already have: ibdiagnet's folder, subnet lists and forwarding tables, in every tool."""

import gzip
import json
import lzma
import re
import shutil
import subprocess
from collections import Counter

import pytest
from checks import real_file, validated
from firmware import make_image
from rig import RIG, environment, fattree, ibsim, run

KEY = "5ec2e7005ec2e700"
NOW = "2026-02-20 09:15:02"
COUNTER_CHECKS = "link-errors,link-flapping,link-down,link-degraded,congestion"


@pytest.fixture
def folder(tmp_path):
    """The faults are listed at the top of make-ibdiagnet."""
    assert run(RIG / "make-ibdiagnet", tmp_path / "ibdiagnet2").code == 0
    return tmp_path / "ibdiagnet2"


def edit(path, old, new):
    text = path.read_text()
    assert re.search(old, text)
    path.write_text(re.sub(old, new, text))


def blamed(result):
    """Each fault's severity, by the adapter at its link."""
    return {
        place["name"]: finding["severity"]
        for finding in validated(result.json())["findings"]
        for fault in finding["faults"]
        for place in (fault, fault["peer"])
        if place and "mlx5" in place["name"]
    }


def links_of(path):
    result = run("ibwalk", "--from", path, "--json")
    assert result.code == 0, result.err
    return {
        (node["guid"], port["number"], port["peer"]["guid"], port["peer"]["port"], port["width"], port["speed"])
        for node in validated(result.json())["nodes"]
        for port in node["ports"]
        if port["peer"]
    }


def test_the_bad_cables_are_named_and_no_sound_one(folder):
    archive = shutil.make_archive(folder, "gztar", folder.parent, folder.name)
    result = run("ibdoctor", "--from", archive, "--json", "--only", COUNTER_CHECKS)
    assert result.code == 1 and blamed(result) == {
        "gpu12 mlx5_1": "error",
        "gpu03 mlx5_0": "warning",
        "gpu07 mlx5_1": "warning",
        "gpu09 mlx5_0": "warning",
    }
    assert "PortRcvErrors +25" in result.out and "18,446" not in result.out


def test_every_form_has_the_same_links(folder):
    links = links_of(folder)
    assert len(links) == 2 * 43
    for ending in ("db_csv", "ibnetdiscover", "net_dump"):
        form = folder / f"ibdiagnet2.{ending}"
        assert links_of(form) == links
        result = run("ibwalk", "diff", "--lids", form, folder)
        assert (result.code, result.out) == (0, "")
        assert "duplicate-guid" not in run("ibdoctor", "--from", form).out


@pytest.mark.parametrize("packing", ["tar", "gztar", "xztar", "zip"])
def test_an_archive_gives_what_its_folder_gives_whatever_the_names(folder, packing):
    expected = run("ibwalk", "--from", folder, "--json").out
    for number, file in enumerate(sorted(folder.iterdir(), reverse=True)):
        file.rename(folder / f"{number}.txt")
    archive = shutil.make_archive(folder, packing, folder.parent, folder.name)
    assert run("ibwalk", "--from", archive, "--json").out == expected
    with open(archive, "rb") as file:
        command = ["ibwalk", "--from", "-", "--json"]
        piped = subprocess.run(command, input=file.read(), capture_output=True, env=environment())
    assert piped.stdout.decode() == expected


def test_a_snapshot_gives_the_verdict_of_its_folder(folder, tmp_path):
    run("ibwalk", "--from", folder, "--json", "-o", tmp_path / "snapshot")
    verdict = run("ibdoctor", "--from", folder, "--json", "--save", tmp_path / "case")
    for saved in ("snapshot", "case"):
        again = run("ibdoctor", "--from", tmp_path / saved, "--json")
        assert (again.code, again.out) == (verdict.code, verdict.out)


def test_a_folder_joins_what_its_files_hold(folder):
    result = run("ibwalk", "--from", folder, "--json")
    snapshot = validated(result.json())
    nodes = {node["name"]: node for node in snapshot["nodes"]}
    spine, adapter = nodes["MF0;spine-a:MQM9700/U1"], nodes["gpu11 mlx5_0"]
    assert (snapshot["source"], snapshot["taken_at"]) == ("ibdiagnet", "2026-02-20T09:15:02Z")
    assert [(each["guid"], each["state"]) for each in snapshot["subnet_managers"]] == [(spine["guid"], "master")]
    down = spine["ports"][33]
    assert (down["label"], down["state"], down["physical_state"]) == ("1/17/2", "down", "polling")
    assert (adapter["firmware"]["version"], adapter["firmware"]["uptime_seconds"]) == ("28.41.1000", 200_000)
    assert (spine["managed"], spine["sensors"]["temperature_celsius"]) == (True, 46)
    port = adapter["ports"][0]
    assert (port["partitions"], port["counters"]["tick"]) == (["0xffff"], 7)
    assert (port["module"]["temperature_celsius"], port["module"]["read_at"]) == (82, "2026-02-04T16:40:11Z")
    assert "2026-02-04" in result.err and "15d 16h earlier" in result.err
    shown = run("ibwalk", "--from", folder, "show", "gpu11", "mlx5_0").out
    assert "B24D0F0/0/0/1" in shown and "2026-02-04T16:40:11Z" in shown


def test_the_keys_reach_no_output(folder, tmp_path):
    # Rows that are damaged are the ones that a message might quote.
    edit(folder / "ibdiagnet2.db_csv", f",0x{KEY},(0xfe80000000000000,1),13,", f",0x{KEY},\\1,x,y,")
    commands = [
        *(("ibwalk", "--format", name) for name in ("json", "csv", "dot", "html", "ibnetdiscover")),
        ("ibwalk", "gaps"),
        ("ibwalk", "show", "gpu01"),
        ("ibdoctor", "-v", "--save", tmp_path / "case"),
        ("ibtop", "--json"),
        ("ibfw", "query", "--json"),
        ("ibmetrics", "--once"),
    ]
    results = [run(*command, "--from", folder) for command in commands]
    assert all(result.out and result.code in (0, 1, 4) for result in results)
    text = "".join(result.out + result.err for result in results) + (tmp_path / "case").read_text()
    assert "of section PORTS is damaged" in text
    assert KEY not in text.lower() and str(int(KEY, 16)) not in text


def test_ibtop_gives_approximate_rates_by_the_pause(folder):
    def rates():
        result = run("ibtop", "--from", folder / "ibdiagnet2.db_csv", "--view", "hosts")
        assert "approximate" in result.err
        return re.search(r"gpu01 .*? ([\d.]+ Gb/s)", result.out)[1]

    assert rates() == "128 Gb/s"
    edit(folder / "ibdiagnet2.db_csv", '\\+0000",""', '+0000","--pm_pause_time=4"')
    assert rates() == "32.0 Gb/s"


def test_since_judges_what_rose_between_two_runs(folder, tmp_path):
    earlier = shutil.copytree(folder, tmp_path / "earlier")
    for file in earlier.iterdir():
        file.write_text(file.read_text().replace(NOW, "2026-02-20 08:15:02"))
    edit(earlier / "ibdiagnet2.db_csv", ",900000,", ",100000,")
    result = run("ibdoctor", "--from", folder, "--since", earlier, "--json", "--only", "link-errors")
    assert blamed(result)["gpu03 mlx5_0"] == "error" and "PortRcvErrors +800,000" in result.out
    assert "in 1h 0m" in result.out
    assert "taken later" in run("ibdoctor", "--from", earlier, "--since", folder).err


def test_since_works_between_a_run_and_the_live_fabric(folder, tmp_path):
    run("ibwalk", "--from", folder, "--format", "ibnetdiscover", "-o", tmp_path / "topology")
    with ibsim(tmp_path / "topology") as fabric:
        fabric.console('PerformanceSet "H-0002c90300a000c0"[1] PortCounters.LocalLinkIntegrityErrors=9')
        result = fabric.run("ibdoctor", "--since", folder, "--json", "--only", "link-errors")
    assert "gpu01 mlx5_0" in blamed(result) and "LocalLinkIntegrityErrors +9" in result.out


def test_ibfw_queries_and_plans_from_it(folder, tmp_path):
    query = run("ibfw", "query", "--from", folder, "--json")
    assert (query.code, len(validated(query.json())["devices"])) == (1, 35)
    image = make_image(tmp_path / "image", "fs4", "0xd2f2", "31.2012.1068", "MT_0000000579")
    plan = validated(run("ibfw", "plan", "--from", folder, "--json", image).json())
    assert [device["guid"] for device in plan["devices"] if device["action"] == "burn"] == ["0x0002c90300a00020"]


@pytest.mark.parametrize("compress", [gzip.compress, lzma.compress])
def test_a_compressed_snapshot_dump_or_plan_opens(tmp_path, compress):
    dump = fattree(tmp_path, 12, 8)
    for format in ("json", "ibnetdiscover", "csv"):
        (tmp_path / "packed").write_bytes(compress(run("ibwalk", "--from", dump, "--format", format).out.encode()))
        result = run("ibwalk", "diff", tmp_path / "packed", dump)
        assert (result.code, result.out, result.err) == (0, "", "")


def test_what_the_stock_tools_write_equals_the_walk(tmp_path):
    def facts(result):
        assert result.code == 0, result.err
        return {node["guid"]: node.get("routes") for node in result.json()["nodes"]}

    with ibsim(fattree(tmp_path, 72, 8), env={"OPENSM_ARGS": "-D 0x43"}) as fabric:
        walked = fabric.run("ibwalk", "--json", "--routes")
        (tmp_path / "walked").write_text(walked.out)
        for number, options in enumerate(([], ["-n"], ["-a"])):
            (tmp_path / f"fts{number}").write_text(fabric.run("dump_fts", *options).out)
        for name in ("opensm-subnet.lst", "opensm-lfts.dump", "opensm.fdbs"):
            (tmp_path / "opensm").mkdir(exist_ok=True)
            shutil.copy(fabric.folder / name, tmp_path / "opensm")

    subnet_list = tmp_path / "opensm/opensm-subnet.lst"
    result = run("ibwalk", "diff", "--lids", subnet_list, tmp_path / "walked")
    assert (result.code, result.out) == (0, "")
    for tables in ("fts0", "fts1", "fts2", "opensm/opensm-lfts.dump", "opensm/opensm.fdbs"):
        assert facts(run("ibwalk", "--from", subnet_list, "--tables", tmp_path / tables, "--json")) == facts(walked)
    assert facts(run("ibwalk", "--from", tmp_path / "opensm", "--json")) == facts(walked)


def switches_crossed(snapshot):
    """For each ordered pair of adapter ports, by the snapshot's tables."""
    nodes = {node["guid"]: node for node in snapshot["nodes"]}
    ends = [(node, port) for node in nodes.values() if node["kind"] == "adapter" for port in node["ports"]]
    for to, to_port in ends:
        block, slot = divmod(to_port["lid"], 64)
        for _, port in (end for end in ends if end[1] is not to_port):
            count, node = 0, nodes[port["peer"]["guid"]]
            while node["kind"] == "switch" and count < 64:
                exit = bytes.fromhex(node["routes"]["blocks"][str(block)])[slot]
                count, node = count + 1, nodes[node["ports"][exit - 1]["peer"]["guid"]]
            yield count if node is to else None


@pytest.mark.parametrize(
    ("topology", "tables", "crossed"),
    [
        ("topologies/avakas.ports", "routes/avakas", {1: 4660, 3: 74020}),
        ("topologies/plafrim.ports", "routes/plafrim", {1: 2410, 2: 1518, 3: 4978, 4: 3150, 5: 2040, 6: 1404}),
        ("opensm/infiniscale-lab.lst", "opensm/infiniscale-lab.fdbs", {5: 2, 6: 4}),
    ],
)
def test_real_tables_give_their_known_routes(topology, tables, crossed):
    saved = ("--from", real_file(topology), "--tables", real_file(tables))
    result = run("ibwalk", *saved, "--json")
    assert (result.code, result.err) == (0, "")
    assert Counter(switches_crossed(validated(result.json()))) == crossed
    assert run("ibdoctor", *saved, "--only", "route-broken").code == 0


def test_a_folders_own_tables_are_used_and_a_damaged_one_is_named(folder):
    leaf = "dump_ucast_routes: Switch 0x0002c90300a00020\nLID    : Port : Hops : Optimal\n"
    entries = [f"0x{lid:04X} : {max(lid - 10, 2) // 2:03}  : 00   : yes\n" for lid in range(1, 44)]
    heading = f"# Running timestamp : {NOW} UTC +0000\n"

    def path(*lines):
        (folder / "ibdiagnet2.fdbs").write_text("".join((heading, leaf, *lines)))
        return run("ibwalk", "--from", folder, "path", "gpu01 mlx5_0", "gpu02 mlx5_0", "--json")

    whole = path(*entries)
    assert (whole.code, [hop["port"] for hop in json.loads(whole.out)["hops"]]) == (0, [1, 2])
    for lines, flaw in ((entries[:30], "is cut short"), (entries + entries[-1:], "repeats LID 43")):
        result = path(*lines)
        assert result.code == 4 and f"table in ibdiagnet2.fdbs {flaw}" in result.err
        verdict = run("ibdoctor", "--from", folder, "--only", "route-broken")
        assert flaw in verdict.out and verdict.code != 0


def test_tables_need_a_saved_fabric(tmp_path):
    result = run("ibwalk", "--demo", "--tables", tmp_path)
    assert result.code == 2 and "--from" in result.err


def test_what_a_run_lacks_is_said(folder):
    for path, option in ((folder, "--routes"), (folder / "ibdiagnet2.net_dump", "--counters")):
        result = run("ibwalk", "--from", path, "nodes", option)
        assert result.code == 4 and f"holds nothing for {option}" in result.err


LEAF = "0x0002c90300a00020"
EVENT = "Scope,NodeGUID,PortGUID,PortNumber,EventName,Summary"
SUPPLY = "NodeGuid,PSUIndex,IsPresent,DCState,AlertState,FanState,TemperatureState,SerialNumber"
MODULE = "NodeGuid,PortGuid,PortNum,Vendor,PN,SN,TypeDesc,Temperature,HighTemperatureAlarm"
HIGH_BER = f"PORT,{LEAF},{LEAF},1,BER_EXCEEDS_THRESHOLD,"


@pytest.mark.parametrize(
    "section, rows, words",
    [
        ("ERRORS_DISCOVERY", [EVENT, f'NODE,{LEAF},0x00,0x00,NODE_NO_RESPONSE,"No response"'], "ibdiagnet unanswered"),
        ("ERRORS_BER", [EVENT, HIGH_BER + '"too high"'], "found its bit error rate too high"),
        ("ERRORS_BER", [EVENT, HIGH_BER + '"BER type: Symbol BER, BER value = 1e-08 / 5e-12"'], "symbol BER: 1.0e-08"),
        (
            "POWER_SUPPLIES",
            [SUPPLY, f"{LEAF},2,Yes,OK,OK,OK,Error,B", f"{LEAF},1,Yes,OK,OK,OK,OK,A"],
            "supply 2 (serial B)",
        ),
        ("FANS_SPEED", ["NodeGuid,SensorIndex,FanSpeed", f"{LEAF},1,6000", f"{LEAF},2,300"], "fan 2 is far slower"),
        ("CABLE_INFO", [MODULE, f"{LEAF},{LEAF},1,X,P,OPT00201,850 nm VCSEL,83C,0"], "83 C, above its alarm limit"),
        ("CABLE_INFO", [MODULE, f"{LEAF},{LEAF},1,X,P,S1,850 nm VCSEL,95C,0"], "hotter than any is made for"),
        ("CABLE_INFO", [MODULE, f"{LEAF},{LEAF},1,X,P,S1,850 nm VCSEL,78C,1"], "its alarm of high temperature"),
    ],
)
def test_what_the_optional_sections_hold_is_judged(folder, section, rows, words):
    with (folder / "ibdiagnet2.db_csv").open("a") as database:
        database.write("\n".join(["", f"START_{section}", *rows, f"END_{section}", ""]))
    assert words in run("ibdoctor", "--from", folder, "--json").out


def test_a_module_in_the_dark_is_named_with_the_age_of_its_record(folder):
    result = run("ibdoctor", "--from", folder, "--json", "--only", "module-limits")
    assert sorted(name.split()[0] for name in blamed(result)) == ["gpu05", "gpu11"]
    assert "the record is old, so read the module again" in result.out


def test_cable_records_that_are_cut_short_are_not_whole(folder):
    cables = folder / "ibdiagnet2.cables"
    text = cables.read_text()
    cables.write_text(text.rstrip())
    assert "cut short" not in run("ibdoctor", "--from", folder, "--json").out
    cables.write_text(text[: text.index("Temperature: 82")] + "Temperature: 8")
    assert "the cable records are cut short" in run("ibdoctor", "--from", folder, "--json").out


def test_an_old_earlier_run_does_not_thin_out_errors_that_rise_now(folder, tmp_path):
    earlier = shutil.copytree(folder, tmp_path / "earlier")
    for file in earlier.iterdir():
        file.write_text(file.read_text().replace(NOW, "2026-01-20 09:15:02"))
    result = run("ibdoctor", "--from", folder, "--since", earlier, "--json", "--only", "link-errors")
    assert blamed(result)["gpu12 mlx5_1"] == "error"
