"""ibfw query beside vendstat, and plans from snapshots."""

import json
import re

import pytest
from checks import real_file, validated
from firmware import CONNECTX6, QUANTUM, make_image
from rig import fattree, host_id, ibsim, run, stand_in

EVERYONE = ("firmware 1-24 0x101b 20.39.1002 MT_0000000223", "firmware 25-34 0xd2f0 27.2012.120 MT_0000000063")


@pytest.fixture(scope="module")
def subnet(tmp_path_factory):
    """24 hosts, 6 leaves and 4 spines."""
    with ibsim(fattree(tmp_path_factory.mktemp("fabric"), 24, 8)) as running:
        yield running


@pytest.fixture
def fabric(subnet):
    subnet.scenario(*EVERYONE)
    return subnet


def expect_agreement(device, vendstat):
    stock = dict(re.findall(r"^(\w+): +(.*)", vendstat, re.MULTILINE))
    assert [*map(int, device["version"].split("."))] == [*map(int, stock["fw_version"].split("."))]
    month, day, year = stock["fw_date"].split("/")
    assert (device["date"], device["psid"]) == (f"{year}-{month}-{day}", stock["fw_psid"].strip("'"))
    assert device["uptime_seconds"] == int(stock["hw_uptime"], 16)


def test_agrees_with_vendstat_and_asks_each_device_once(fabric):
    fabric.scenario(*EVERYONE, "firmware 7-7 0x101b 20.31.751 SM_2121000001000")
    fabric.run("ibwalk", "--json")
    walk = fabric.report()["mads"]
    ours = fabric.run("ibfw", "query", "--json")
    assert (ours.code, fabric.report()["mads"] - walk, fabric.report()["sets"]) == (0, 34, 0)
    devices = {device["lid"]: device for device in validated(ours.json())["devices"]}
    assert len(devices) == 34
    for lid in (1, 7, 24, 25, 34):
        expect_agreement(devices[lid], fabric.run("vendstat", "-N", lid).out)


def test_stock_vendstat_reads_the_simulator():
    devices = run("ibfw", "query", "--demo", "--json").json()["devices"]
    # vendstat knows no later model.
    one_of_each = {device["psid"]: device for device in devices if device["model"] == "ConnectX-6"}
    assert sorted(one_of_each) == ["DEL0000000013", "MT_0000000223"]
    for device in one_of_each.values():
        expect_agreement(device, run("vendstat", "-N", device["lid"], env=stand_in()).out)


def test_names_the_odd_ones_out(fabric):
    fabric.scenario(*EVERYONE, "firmware 7-8 0x101b 20.9.1014 MT_0000000223")
    result = fabric.run("ibfw", "query")
    assert result.code == 1
    assert re.search(r"ConnectX-6 +MT_0000000223 +20.9.1014 +2024-07-21 +2 +1d 0h +odd: older", result.out)
    assert re.findall(r"node\d+", result.out) == ["node00007", "node00008"]
    assert fabric.run("ibfw", "query", "--switches").code == 0


def test_holds_each_psid_to_the_version_that_is_expected(fabric):
    met = fabric.run("ibfw", "query", "--expect", "mt_0000000063 = 27.2012.120, MT_0000000223=20.39.1002")
    assert (met.code, met.err, met.out.count("as expected")) == (0, "", 2)
    assert fabric.run("ibfw", "query", "--expect", "MT_0000000063=27.2014.0120").code == 1

    # The expected version decides, not the majority.
    fabric.scenario(
        *EVERYONE, "firmware 7-8 0x101b 20.40.1000 MT_0000000223", "firmware 9-9 0x101b 20.41.1 MT_0000000223"
    )
    query = ["ibfw", "query", "--expect", "MT_0000000223=20.40.1000", "--expect", "DEL0000000013=20.40.1000"]
    result = fabric.run(*query)
    assert result.code == 1 and "no device has PSID DEL0000000013" in result.err and "Mixed" not in result.out
    assert re.search(r"20.40.1000 .* 2 .* as expected", result.out)
    assert "at 20.39.1002, older than the expected 20.40.1000\n  node[00001-00006,00010-00024]\n" in result.out
    assert "at 20.41.0001, newer than the expected 20.40.1000\n  node00009 " in result.out
    counts = [
        (each["psid"], each["version"], *(len(each[part]) for part in ("as_expected", "older", "newer")))
        for each in validated(fabric.run(*query, "--json").json())["expectations"]
    ]
    assert counts == [("MT_0000000223", "20.40.1000", 2, 21, 1), ("DEL0000000013", "20.40.1000", 0, 0, 0)]
    assert fabric.run(*query, "node[00007-00008]").code == 0


@pytest.mark.parametrize(
    "given, words",
    [
        ("20.39.1002", "is not PSID=VERSION"),
        ("=20.39.1002", "is not PSID=VERSION"),
        (",", "is not PSID=VERSION"),
        ("MT_0000000223=20.39", "'20.39' is not a version"),
        ("MT_0000000223=20.39.1002,mt_0000000223=20.40.1000", "both 20.39.1002 and 20.40.1000"),
        ("MT_000000223=20.39.1002", "the devices have DEL0000000013, MT_"),
    ],
)
def test_refuses_an_expectation_that_can_judge_nothing(given, words):
    result = run("ibfw", "query", "--demo", "--expect", given)
    assert (result.code, result.out) == (2, "") and words in result.err


def test_keeps_hosts_up(fabric, tmp_path):
    plan = ["ibfw", "plan", make_image(tmp_path / "fw.bin", *QUANTUM), "--switches", "--max-drain", "100%"]

    def waves_with(hosts, *options):
        waves = validated(fabric.run(*plan, "--json", *options).json())["waves"]
        return [wave for wave in waves if hosts & set(wave["hosts_cut_off"])]

    three = {"node00009", "node00013", "node00017"}
    assert len(waves_with(three)) < 3
    (tmp_path / "hosts").write_text("NODE00009.cluster\r\n\r\nnode00013\r\nnode00017\r\n")
    for spelling in ("node[00009,00013,00017]", f"@{tmp_path}/hosts", "9,0xb8599f03000000d0,node00017,17"):
        waves = waves_with(three, "--keep-up", spelling)
        assert [{each["host"] for each in wave["kept_up"]} for wave in waves] == [
            three - set(wave["hosts_cut_off"]) for wave in waves
        ]
        assert len(waves) == 3
    assert "keep up  node00013\n" in fabric.run(*plan, "--keep-up", "node00009,node00013").out

    one_leaf = fabric.run(*plan, "--json", "--keep-up", "node00009,node00013", "--keep-up", "node[00005-00006]")
    [blocked] = [device for device in validated(one_leaf.json())["devices"] if device["action"] != "burn"]
    assert (one_leaf.code, blocked["name"], blocked["action"]) == (1, "leaf0002", "blocked")
    assert "node[00005-00006] together" in blocked["detail"] and "leaf0002" in one_leaf.err

    for wrong, words in [
        (["node00009"], "at least two hosts"),
        (["node00009,9"], "at least two hosts"),
        (["node00009,node00099"], "not on the fabric: node00099"),
        (["node00009,node00013", "--all-at-once"], "excludes"),
    ]:
        result = fabric.run(*plan, "--keep-up", *wrong)
        assert (result.code, result.out) == (2, "") and words in result.err


@pytest.mark.parametrize(
    "device_id, model",
    [("0x634a", "ConnectX"), ("0x673c", "ConnectX-2"), ("0xbd36", "InfiniScale IV"), ("0x1003", None)],
)
def test_names_each_chip_that_mstflint_has_dropped(tmp_path, device_id, model):
    path = fattree(tmp_path, 4, 4)
    path.write_text(path.read_text().replace("0xd2f0" if device_id == "0xbd36" else "0x101b", device_id))
    with ibsim(path) as old:
        old.scenario(f"firmware 1-99 {device_id} 2.7.700 MT_1")
        plan = old.run("ibfw", "plan", "--json", make_image(tmp_path / "fw.bin", "fs2", device_id, "2.9.1000", "MT_1"))
    assert "burn" in [device["action"] for device in plan.json()["devices"]]
    assert re.findall(r": ([\w -]+) needs mstflint version 4.20 or older", plan.err) == ([model] if model else [])


def test_lists_a_silent_device_as_unknown(fabric):
    fabric.scenario("firmware 2-24 0x101b 20.39.1002 MT_0000000223", EVERYONE[1])
    result = fabric.run("ibfw", "query", "-t", 100)
    assert result.code == 4 and re.search(r"Unknown \(1\): no answer.*\n  node00001 ", result.out)
    [device] = validated(fabric.run("ibfw", "query", "-t", 100, "--json", "lid-1").json())["devices"]
    assert (device["version"], device["cause"]) == (None, "no_answer")


def test_takes_targets_in_every_form(fabric, tmp_path):
    (tmp_path / "hosts").write_text("node00009 slots=4\r\n")
    targets = ["node[00002-00003]", "leaf0001", "0xb8599f0300000050", "6", f"@{tmp_path}/hosts"]
    result = fabric.run("ibfw", "query", "--json", *targets, "SW_MT54000_0xc42a103000001f0_lid-0x001F")
    assert (result.code, result.err) == (0, "")
    assert sorted(device["lid"] for device in result.json()["devices"]) == [2, 3, 5, 6, 9, 25, 31]
    partial = fabric.run("ibfw", "query", "node[00024-00026]")
    assert partial.code == 4 and "node00024" in partial.out and "node[00025-00026]" in partial.err
    assert fabric.run("ibfw", "query", "nobody").code == 2


def test_a_snapshot_gives_the_same_answers(fabric, tmp_path):
    saved, image = tmp_path / "fabric.json", make_image(tmp_path / "fw.bin", *QUANTUM)
    saved.write_text(fabric.run("ibwalk", "--firmware", "--json").out)
    for command in (["query", "--list"], ["plan", image]):
        assert run("ibfw", *command, "--from", saved).out == fabric.run("ibfw", *command).out != ""

    plan = run("ibfw", "plan", image, "--json", "--from", saved).out
    before = run("ibfw", "verify", "-", "--json", "--from", saved, stdin=plan)
    assert (before.code, [each["kind"] for each in validated(before.json())["findings"]]) == (1, ["old_version"] * 10)
    saved.write_text(saved.read_text().replace("27.2012.0120", QUANTUM[2]))
    assert run("ibfw", "verify", "-", "--from", saved, stdin=plan).code == 0
    assert run("ibfw", "verify", saved, "--from", saved).code == 2

    saved.write_text(fabric.run("ibwalk", "--json").out)
    bare = run("ibfw", "query", "--from", saved)
    assert bare.code == 4 and "ibwalk --firmware" in bare.out


def test_a_walk_with_gaps_gets_waves_only_on_request(fabric, tmp_path):
    plan = ["ibfw", "plan", make_image(tmp_path / "fw.bin", *QUANTUM), "--json", "-t", 100]
    fabric.console(f"Error {host_id(9)} 100")
    try:
        careful, insisting = fabric.run(*plan), fabric.run(*plan, "--allow-gaps")
    finally:
        fabric.console(f"Error {host_id(9)} 0")
    assert (careful.code, careful.json()["waves"]) == (4, []) and "--allow-gaps" in careful.err
    assert insisting.code == 4 and sum(len(wave["devices"]) for wave in insisting.json()["waves"]) == 10


def test_hosts_narrow_a_plan_and_its_waves_still_drain_every_host(fabric, tmp_path):
    images = [make_image(tmp_path / board[3], *board) for board in (CONNECTX6, QUANTUM)]
    plan = fabric.run("ibfw", "plan", "--json", "--hosts", "node[00005-00006]", *images).json()
    assert {device["name"].split()[0] for device in plan["devices"]} == {"node00005", "node00006", "leaf0002"}
    assert [wave["drain"] for wave in plan["waves"]] == ["node[00005-00008]"]

    across = fabric.run("ibfw", "query", "--json", "--switches", "--hosts", "node00005,node00009,node00099")
    assert (across.code, len(across.json()["devices"])) == (4, 2 + 4) and "node00099" in across.err
    assert run("ibfw", "verify", "-", "--hosts", "node00005", "--demo", stdin=json.dumps(plan)).code == 2


def test_plans_for_the_demo(tmp_path):
    make_image(tmp_path / "adapter", *CONNECTX6)
    make_image(tmp_path / "switch", "fs4", "0xd2f2", "31.2012.1068", "MT_0000000579")
    make_image(tmp_path / "older", "fs4", "0x1021", "28.36.1010", "MT_0000000838")

    def actions(*options):
        plan = validated(run("ibfw", "plan", "--demo", "--json", tmp_path, *options).json())
        return {device["name"]: device["action"] for device in plan["devices"]}

    found = actions()
    names = ["rail6", "rail5", "MF0;spine1:MQM9700/U1", "store01 mlx5_0", "store37 mlx5_0", "gpu01 mlx5_0"]
    assert [found[name] for name in names] == ["burn", "current", "managed", "burn", "no_image", "downgrade"]
    assert actions("--allow-downgrade")["gpu01 mlx5_0"] == "burn"
    assert (len(actions("--switches")), len(actions("--adapters"))) == (18, 298)
    text = run("ibfw", "plan", "--demo", tmp_path).out
    assert re.search("its PSID is DEL0000000013.* MT_0000000223.*Dell's image", text) and "drain    gpu[01-32]" in text
    for wrong in (["--max-loss", "0.25"], ["--max-drain", "101%"], ["--json", "--script"]):
        assert run("ibfw", "plan", "--demo", tmp_path, *wrong).code == 2


def test_every_chip_of_a_real_director_is_managed(tmp_path):
    saved, image = real_file("topologies/director-putty.topo"), make_image(tmp_path / "fw.bin", *QUANTUM)
    nodes = run("ibwalk", "--from", saved, "--json").json()["nodes"]
    systems = {node["system_guid"] for node in nodes if node.get("managed")}
    chips = {node["guid"] for node in nodes if node["kind"] == "switch" and node["system_guid"] in systems}
    plan = run("ibfw", "plan", "--from", saved, "--json", "--switches", image).json()
    assert {device["guid"] for device in plan["devices"] if device["action"] == "managed"} == chips
    assert len(chips) > len(systems) > 0


def test_reads_this_hosts_sysfs(tmp_path):
    adapters = {
        "mlx5_0": {"node_guid": "0002:c903:0000:1000", "hca_type": "MT4123", "board_id": "MT_1", "fw_ver": "20.9.12"},
        "mlx5_1": {"node_guid": "0002:c903:0000:2000", "hca_type": "MT4123", "board_id": "MT_1", "fw_ver": "20.10.1"},
        "mlx5_2": {"hca_type": "MT4124", "fw_ver": "20.10.1", "device/physfn/vendor": "0x15b3"},
        "qib0": {"node_guid": "0011:7500:0000:3000", "hca_type": "InfiniPath_QLE7340", "fw_ver": "1.2.3"},
    }
    for name, files in adapters.items():
        for file, text in files.items():
            path = tmp_path / "class" / "infiniband" / name / file
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text + "\n")
    result = run("ibfw", "query", "--local", "--sysfs", tmp_path, "--json")
    assert result.code == 1
    assert [(each["name"], each["version"], each["cause"]) for each in validated(result.json())["devices"]] == [
        ("mlx5_0", "20.9.0012", None),
        ("mlx5_1", "20.10.0001", None),
        ("qib0", None, "unsupported"),
    ]
    assert run("ibfw", "query", "--local", "--sysfs", tmp_path / "class").code == 3
