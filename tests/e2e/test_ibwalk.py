"""ibwalk beside infiniband-diags: under ibsim through the real libibumad, and on our own simulator."""

import os
import pty
import re
import subprocess

import pytest
from checks import real_file, validated
from rig import environment, fattree, host_id, ibsim, run, stand_in, switch_id

PORT_LINE = re.compile(
    r"(?:CA|SW|RT) +(\d+) +(\d+) (0x\w+) (\d+x) (\S+)(?: - (?:CA|SW|RT) +(\d+) +(\d+) (0x\w+) \( '(.*)' - ')?"
)


def stock_links(port_list):
    """From `ibnetdiscover -p`: each cabled port's GUID and number, with its LID, rate, peer and description."""
    matches = [PORT_LINE.match(line) for line in port_list.splitlines()]
    return {
        (m[3], int(m[2])): (int(m[1]), m[4], m[5], m[8], int(m[7]), m[9]) for m in matches if m and m[8] is not None
    }


def our_links(snapshot):
    ports = {(node["guid"], port["number"]): port for node in snapshot["nodes"] for port in node["ports"]}
    names = {node["guid"]: node["description"] for node in snapshot["nodes"]}
    links = {}
    for (guid, number), port in ports.items():
        if peer := port["peer"]:
            far = ports[peer["guid"], peer["port"]]
            facts = (port["lid"] or 0, port["width"], port["speed"], far["port_guid"], far["number"], names[guid])
            links[port["port_guid"], number] = facts
    return links


def expect_agreement(fabric):
    ours = fabric.run("ibwalk", "--json")
    assert (ours.code, ours.err) == (0, "")
    load = fabric.report()
    assert load["sets"] == 0 and load["peak_smps"] <= 16 and load["peak_smps_per_target"] <= 2
    snapshot = ours.json()
    assert our_links(snapshot) == stock_links(fabric.run("ibnetdiscover", "-p").out) != {}
    listed = re.findall(r"^\w+\s*: (0x\w+)", fabric.run("ibnetdiscover", "-l").out, re.MULTILINE)
    assert [node["guid"] for node in snapshot["nodes"]] == sorted(listed)
    return snapshot


@pytest.mark.parametrize("subnet_manager", [True, False])
@pytest.mark.parametrize("hosts, radix", [(144, 36), (100, 8)])
def test_agrees_with_ibnetdiscover_on_fat_trees(tmp_path, hosts, radix, subnet_manager):
    with ibsim(fattree(tmp_path, hosts, radix), subnet_manager) as fabric:
        snapshot = expect_agreement(fabric)
    assert [manager["state"] for manager in snapshot["subnet_managers"]] == ["master"] * subnet_manager


@pytest.mark.parametrize("subnet_manager", [True, False])
@pytest.mark.parametrize("name", ["selene-storage", "cluster-144"])
def test_agrees_with_ibnetdiscover_on_real_clusters(name, subnet_manager):
    with ibsim(real_file(f"topologies/{name}.topo"), subnet_manager) as fabric:
        expect_agreement(fabric)


@pytest.fixture(scope="module")
def broken(tmp_path_factory):
    """Sixteen hosts under four leaves. Host 6, and the leaf of hosts 13 to 16, are silent."""
    with ibsim(fattree(tmp_path_factory.mktemp("broken"), 16, 8)) as fabric:
        fabric.console(f"Error {host_id(6)} 100", f"Error {switch_id(20)} 100")
        yield fabric


def test_names_the_last_good_port_and_prints_the_rest(broken):
    result = broken.run("ibwalk", "--json", "-t", 50)
    snapshot = validated(result.json())
    names = {node["guid"]: node["name"] for node in snapshot["nodes"]}
    assert (result.code, snapshot["complete"], len(names)) == (4, False, 16)
    assert [(names[gap["guid"]], gap["port"], gap["cause"]) for gap in snapshot["gaps"]] == [
        ("leaf0002", 2, "no_answer"),
        *((spine, port, "no_answer") for spine in ("spine0001", "spine0002") for port in (7, 8)),
    ]
    assert "leaf0002 port 2" in result.err
    for command in ([], ["gaps"]):
        text = broken.run("ibwalk", "-t", 50, *command)
        assert text.code == 4 and re.search(r"leaf0002 (port)? +2\b.*does not answer", text.out)


def test_shows_progress_on_a_terminal_only(broken):
    master, terminal = pty.openpty()
    command = ["ibwalk", "--json", "-t", "300"]
    subprocess.run(command, env=environment(broken.env), cwd=broken.folder, stdout=subprocess.DEVNULL, stderr=terminal)
    assert "16 nodes found\r\x1b[K" in os.read(master, 65536).decode()
    assert "nodes found" not in broken.run(*command).err


def test_explains_a_device_that_may_not_be_opened(broken, tmp_path):
    """libibumad gives -EIO where open() fails, and leaves its errno."""
    source = "#include <errno.h>\nint umad_open_port(const char* adapter, int port) { errno = EACCES; return -EIO; }"
    assert run("gcc", "-shared", "-fPIC", "-xc", "-", "-o", tmp_path / "locked.so", stdin=source).code == 0
    result = broken.run("env", f"LD_PRELOAD={tmp_path / 'locked.so'} {broken.env['LD_PRELOAD']}", "ibwalk")
    assert result.code == 3 and "no permission to open /dev/infiniband/umad" in result.err and "as root" in result.err


@pytest.mark.parametrize("port", ["rail2:12", "rail2 port 12", "gpu12 mlx5_2"])
def test_show_gives_the_counters_of_both_ends_of_a_link(port):
    shown = run("ibwalk", "--demo", "--counters", "show", port).out
    [(here, there)] = re.findall(r"SymbolErrorCounter +([\d,]+) +([\d,]+)", shown)
    assert (here == "0", there == "0") == (port.startswith("gpu"), port.startswith("rail"))
    assert "PortXmitWait" in shown and "gpu11" not in shown


def test_says_when_a_file_lacks_the_readings_that_were_asked_for():
    plain, full = (run("ibwalk", "--demo=4", "--json", *more).out for more in ([], ["--all"]))
    lacking = run("ibwalk", "--from", "-", "--counters", "--firmware", "nodes", stdin=plain)
    assert lacking.code == 4 and "nothing for --counters --firmware" in lacking.err
    assert run("ibwalk", "--from", "-", "--all", "nodes", stdin=full).code == 0


def test_a_summary_is_not_written_under_an_exports_name(tmp_path):
    result = run("ibwalk", "--demo=4", "-o", tmp_path / "map.html")
    assert (result.code, list(tmp_path.iterdir())) == (2, []) and "--format html" in result.err


def test_explains_a_wrong_adapter(broken):
    result = broken.run("ibwalk", "-C", "mlx5_9")
    assert result.code == 3 and "no adapter called 'mlx5_9'" in result.err and "ibsim0" in result.err


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    path = tmp_path_factory.mktemp("demo") / "demo.json"
    result = run("ibwalk", "--demo", "--json", "--firmware", "--counters")
    assert result.code == 0
    path.write_text(result.out)
    return path, result.json()


def test_stock_ibnetdiscover_sees_the_simulator_as_we_do(demo):
    links = our_links(demo[1])
    assert links == stock_links(run("ibnetdiscover", "-p", env=stand_in()).out)
    assert {facts[1:3] for facts in links.values()} == {("4x", "NDR"), ("2x", "NDR"), ("4x", "HDR")}


def test_stock_smpquery_sees_the_simulator_as_we_do(demo):
    def query(*words):
        return dict(re.findall(r"^(\w+):\.*(.*)$", run("smpquery", *words, env=stand_in()).out, re.MULTILINE))

    nodes = {node["name"]: node for node in demo[1]["nodes"]}
    adapter = nodes["gpu07 mlx5_3"]
    lid = adapter["ports"][0]["lid"]
    assert query("nodeinfo", lid).items() >= {"Guid": adapter["guid"], "DevId": "0x1021", "NumPorts": "1"}.items()
    assert (
        query("portinfo", lid, 1).items()
        >= {
            "Lid": str(lid),
            "LinkState": "Active",
            "LinkWidthActive": "2X",
            "LinkSpeedExtActive": "106.25 Gbps",
            "NeighborMTU": "4096",
        }.items()
    )
    for name, managed in (("MF0;spine1:MQM9700/U1", "1"), ("spine2", "0")):
        assert query("switchinfo", nodes[name]["ports"][0]["lid"])["EnhancedPort0"] == managed
        assert nodes[name]["managed"] == (managed == "1")


def test_a_snapshot_gives_the_same_outputs_offline(demo):
    path, snapshot = demo
    validated({**snapshot, "nodes": snapshot["nodes"][:3] + snapshot["nodes"][-3:]})
    assert run("ibwalk", "--from", path, "--json").out == path.read_text()
    assert run("ibwalk", "--from", "-", "--json", stdin=path.read_text()).out == path.read_text()
    for command in (["nodes"], ["links"], ["show", "gpu19"], ["show", "lid", "2"]):
        live = run("ibwalk", "--demo", "--firmware", "--counters", *command)
        # The demo's counters rise, so their values differ from run to run.
        shown, saved = (
            re.sub(r"(?m)(?<=[a-z]) +[\d,]+ +[\d,]+$", "", each.out)
            for each in (live, run("ibwalk", "--from", path, *command))
        )
        assert shown.split() == saved.split() != []
        assert "simulated" in live.err


def test_the_summary_fits_a_screen():
    result = run("ibwalk", "--demo")
    assert result.code == 0 and len(result.out.splitlines()) < 24
    for text in ("Simulated", "256 ConnectX-7", "1 2xNDR", "standby"):
        assert text in result.out


@pytest.mark.skipif(os.path.exists("/sys/class/infiniband"), reason="this machine has an adapter")
def test_without_an_adapter_it_points_to_the_other_sources():
    result = run("ibwalk")
    assert (result.code, result.out) == (3, "") and "--demo" in result.err and "--from" in result.err


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (["--demo=1"], "from 2 to 40000"),
        (["--demo", "--from", "x"], "excludes"),
        (["--from", "/nonexistent"], "No such file"),
        (["--demo", "show", "gpu"], "gpu01"),
        (["-t", "soon"], "--timeout"),
    ],
)
def test_wrong_usage_names_its_cause(arguments, cause):
    result = run("ibwalk", *arguments)
    assert (result.code, result.out) == (2, "") and cause in result.err
