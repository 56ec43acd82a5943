"""--capture: tshark judges what the tools send, and a capture gives its walk back."""

import re
import subprocess
import time

import pytest
from exporter import eventually, serving
from rig import BUILD, ROOT, environment, fattree, host_id, ibsim, run, stand_in, switch_id
from screen import on_screen
from test_core import SECRET, Host, write_key_folder

HOSTS, LEAF = 16, 17
FIRMWARE = ("firmware 1-16 0x101b 20.39.1002 MT_0000000223", "firmware 17-22 0xd2f0 27.2012.1010 MT_0000000063")
REQUESTS, ANSWERS, TIME_OUTS = (f"erf.flags.cap == {number}" for number in range(3))
READINGS = ("--firmware", "--counters", "--routes", "--error-details", "--physical")
EVERY_TOOL = [
    ("ibwalk", "--json", "--all", "--physical"),
    ("ibfw", "query", "--json"),
    ("ibdoctor", "--json", "--watch", 0),
    ("ibtop", "--json", "-n", 1, "-d", 0.05),
    ("ibmetrics", "--once"),
]


def decoded(capture, which, *fields):
    """A row for each packet. A field is in infiniband, unless it names another protocol."""
    names = [field if re.match(r"(erf|frame)\.", field) else f"infiniband.{field}" for field in fields]
    result = run("tshark", "-n", "-r", capture, "-Y", which, "-T", "fields", *(f"-e{name}" for name in names))
    assert result.code == 0, result.err
    return [tuple(line.split("\t")) for line in result.out.splitlines()]


def numbers(capture, which, *fields):
    return [tuple(int(cell, 0) for cell in row) for row in decoded(capture, which, *fields)]


def timeless(value, *more):
    if isinstance(value, list):
        return [timeless(item, *more) for item in value]
    if isinstance(value, dict):
        return {key: timeless(item, *more) for key, item in value.items() if key not in ("taken_at", "read_at", *more)}
    return value


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A run under ibsim with one silent host: its capture, its snapshot, madtap's counts, and when it began."""
    folder = tmp_path_factory.mktemp("site")
    with ibsim(fattree(folder, HOSTS, 8)) as fabric:
        fabric.scenario(*FIRMWARE, "register_us 10")
        fabric.console(f"Error {host_id(9)} 100", f"PerformanceSet {switch_id(LEAF)}[3] PortCounters.PortRcvErrors=77")
        began = time.time()
        walked = fabric.run("ibwalk", "--json", *READINGS, "--capture", folder / "site.pcap")
        assert walked.code == 4 and "capture" not in walked.err
        return folder / "site.pcap", walked.json(), fabric.report(), began


def test_tshark_finds_every_mad_whole_and_each_with_its_ending(site):
    capture, _, counts, began = site
    assert decoded(capture, "_ws.malformed || !infiniband.mad || (_ws.expert && erf.flags.rxe == 0)", "frame.len") == []
    rows = decoded(capture, "erf", "erf.flags.cap", "mad.transactionid", "frame.time_epoch")
    asked = [transaction for kind, transaction, _ in rows if kind == "0"]
    assert len(set(asked)) == counts["mads"] > 500
    assert sorted(asked) == sorted(transaction for kind, transaction, _ in rows if kind != "0")
    assert sum(kind == "2" for kind, _, _ in rows) == counts["timeouts"] > 0
    times = [float(row[2]) for row in rows]
    assert times == sorted(times) and began < times[0] < times[-1] < time.time()


def test_tshark_reads_our_requests_as_gets_of_the_attributes_that_we_mean(site):
    capture = site[0]
    fields = "mad.mgmtclass", "mad.baseversion", "mad.classversion", "mad.method", "mad.status"
    assert set(numbers(capture, REQUESTS, *fields, "lrh.vl", "bth.destqp", "deth.q_key")) == {
        (0x81, 1, 1, 1, 0, 15, 0, 0),
        (0x04, 1, 1, 1, 0, 0, 1, 0x80010000),
        (0x0A, 1, 1, 1, 0, 0, 1, 0x80010000),
    }
    summary = run("tshark", "-n", "-r", capture, "-Y", REQUESTS).out
    meant = {"NodeInfo", "NodeDescription", "SwitchInfo", "PortInfo", "SMInfo", "P_KeyTable", "LinearForwardingTable"}
    assert meant <= set(re.findall(r"SubnGet\((\w+)\)", summary)) and "Set" not in summary
    directed = ("smpdirected.hoppointer", "smpdirected.drslid", "smpdirected.drdlid", "lrh.dlid")
    assert set(numbers(capture, f"{REQUESTS} && infiniband.smpdirected", *directed)) == {(0, 0xFFFF, 0xFFFF, 0xFFFF)}


def test_the_routes_and_ports_that_tshark_reads_lead_to_what_the_snapshot_has(site):
    capture, snapshot, _, _ = site
    ports = {(node["guid"], port["number"]): port for node in snapshot["nodes"] for port in node["ports"]}
    probes = f"infiniband.nodeinfo.nodeguid && {ANSWERS}"
    met = dict(decoded(capture, probes, "mad.transactionid", "nodeinfo.nodeguid"))
    assert set(met.values()) == {node["guid"] for node in snapshot["nodes"]}
    route = "mad.transactionid", "smpdirected.hopcount", "smpdirected.initialpath"
    for transaction, hops, path in decoded(capture, f"{REQUESTS} && infiniband.smpdirected", *route):
        if transaction in met:
            node = snapshot["origin"]["guid"]
            for port in bytes.fromhex(path)[1 : int(hops, 0) + 1]:
                node = ports[node, port]["peer"]["guid"]
            assert node == met[transaction]

    asked = numbers(capture, f"{REQUESTS} && infiniband.portcounters", "lrh.dlid", "portcounters.portselect")
    assert set(asked) == {(port["lid"], port["number"]) for port in ports.values() if "counters" in port}
    erring = f"{ANSWERS} && infiniband.portcounters.portrcverrors == 77"
    assert set(numbers(capture, erring, "lrh.slid", "lrh.dlid", "portcounters.portselect")) == {(LEAF, 1, 3)}


def test_tshark_reads_our_questions_to_the_subnet_administrator(tmp_path):
    """They are asked where routes form a cycle, as they do in a ring."""
    ring = tmp_path / "ring.topo"
    ring.write_text(run(ROOT / "tests/rig/routing/make-topology", "ring", 5).out)
    with ibsim(ring) as fabric:
        snapshot = fabric.run("ibwalk", "--json", "--routes", "--capture", tmp_path / "sa.pcap").json()
    fields = "mad.classversion", "mad.method", "sa.smkey", "sa.componentmask", "pathrecord.slid", "pathrecord.dlid"
    asked = numbers(tmp_path / "sa.pcap", f"{REQUESTS} && infiniband.pathrecord.dlid", *fields)
    paths = {(2, 1, 0, 0x30, level["slid"], level["dlid"]) for level in snapshot["service_levels"] if level["slid"]}
    assert set(asked) == paths != set()


def test_a_capture_gives_the_sites_snapshot_back(site):
    capture, snapshot, _, _ = site
    replayed = run(BUILD / "tests/replay-capture", capture, *READINGS)
    assert replayed.code == 4 and "not in the capture" not in replayed.err
    # ibsim counts MADs as traffic, and a run that was held up has read those counters twice.
    traffic = "tx_data", "rx_data", "tx_packets", "rx_packets"
    assert timeless(replayed.json(), *traffic) == timeless(snapshot, *traffic)
    assert "not asked for" in run(BUILD / "tests/replay-capture", capture).err


def test_a_capture_of_models_gives_their_registers_back(tmp_path):
    run("ibwalk", "--demo=40", "models", "--physical", "--capture", tmp_path / "models.pcap")
    replayed = run(BUILD / "tests/replay-capture", tmp_path / "models.pcap", "--models", "--physical")
    assert (replayed.code, replayed.err) == (0, "") and "raw_ber" in replayed.out


def test_a_second_run_leaves_a_capture_that_is_being_written_alone(tmp_path):
    capture = tmp_path / "run.pcap"
    command = [BUILD / "bin/ibtop", "--demo=4", "--json", "--capture", capture]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as first:
        first.stdout.readline()
        before = capture.read_bytes()
        second = run("ibwalk", "--demo=4", "--capture", capture)
        first.terminate()
    assert second.code == 2 and "another program is capturing" in second.err
    assert capture.read_bytes().startswith(before)


@pytest.mark.parametrize("command", EVERY_TOOL, ids=lambda command: command[0])
def test_every_tool_captures_and_no_key_is_in_the_file(tmp_path, command):
    saved, capture = tmp_path / "fabric.json", tmp_path / "run.pcap"
    saved.write_text(run("ibwalk", "--demo=6", "--json", "--firmware").out)
    keys = write_key_folder(tmp_path / "opensm", saved)
    result = Host(tmp_path, saved, keys=True).run(*command, "--keys", keys, "--capture", capture)
    assert result.code == 0, result.err
    assert (SECRET + 0x0002C90300000000).to_bytes(8, "big")[:5] not in capture.read_bytes()
    rows = decoded(capture, ANSWERS, "smplid.mkey", "portinfo.m_key", "sminfo.sm_key")
    assert [{int(cell, 0) for cell in column if cell} for column in zip(*rows, strict=True)] == [{0}, {0}, {0}]


def test_the_limit_is_kept_and_said_and_the_run_goes_on(tmp_path):
    capture = tmp_path / "run.pcap"
    result = run("ibwalk", "--demo", "--all", "--json", "--capture", capture, "--capture-limit", "1M")
    assert result.code == 0 and result.json()["complete"]
    assert f"the capture {capture} ends after 3,256 packets: it has reached its limit of 1 MiB" in result.err
    assert capture.stat().st_size <= 2**20 and len(decoded(capture, "infiniband.mad", "frame.len")) == 3256


def test_a_monitor_says_so_while_it_runs_and_a_dashboard_when_it_ends(tmp_path):
    options = "--demo", "--capture-limit", "1M", "--capture", tmp_path / "run.pcap"
    with serving(*options) as exporter:
        eventually(lambda: "has reached its limit" in exporter.log.read_text())
        assert exporter.stop() == 0 and exporter.log.read_text().count("has reached its limit") == 1
    with on_screen("bash", "--norc", size=(200, 24), cwd=tmp_path) as screen:
        screen.press(f"ibtop -d 0.1 -n 3 {' '.join(map(str, options))}", "Enter")
        screen.wait_for("^ibtop: the capture .* has reached its limit")


def test_a_failed_write_is_said_and_leaves_whole_packets(tmp_path):
    capture = tmp_path / "run.pcap"
    result = run("bash", "-c", 'ulimit -f 100; exec "$@"', "-", "ibwalk", "--demo", "--json", "--capture", capture)
    assert result.code == 4 and result.json()["complete"]
    assert "ends after 317 packets: cannot write: File too large" in result.err
    assert len(decoded(capture, "infiniband.mad", "frame.len")) == 317


def test_a_run_that_is_killed_leaves_what_it_sent(tmp_path):
    capture = tmp_path / "run.pcap"
    command = ["ibtop", "--demo=4", "--json", "-d", "3600", "--capture", capture]
    with subprocess.Popen(command, env=environment(), stdout=subprocess.DEVNULL) as program:
        try:
            eventually(lambda: capture.exists() and decoded(capture, "infiniband.portcounters_ext", "frame.len"))
        finally:
            program.kill()
    assert len(set(decoded(capture, f"{ANSWERS} && infiniband.nodeinfo.nodeguid", "nodeinfo.nodeguid"))) == 5


def test_nothing_is_lost_to_a_capture_and_none_is_lost_in_silence(tmp_path):
    (tmp_path / "fabric.json").write_text(snapshot := run("ibwalk", "--demo=2", "--json").out)
    assert run("ibwalk", "--demo=2", "--capture", "old.pcap", cwd=tmp_path).code == 0
    old = (tmp_path / "old.pcap").read_bytes()
    for options, code, said in [
        ("--demo --capture fabric.json", 2, "fabric.json exists, and is no capture"),
        ("--demo --capture none/a.pcap", 2, "cannot write none/a.pcap: No such file"),
        ("--demo --capture .", 2, "Is a directory"),
        ("--demo --capture -", 2, "needs a file of its own"),
        ("--demo --capture /dev/stdout", 2, "needs a file of its own"),
        ("--demo --capture old.pcap --capture-limit 5", 2, "not a size such as 500M"),
        ("--demo --capture-limit 5M", 2, "--capture"),
        ("--from fabric.json --capture old.pcap", 2, "--from"),
        ("--from old.pcap", 2, "is a capture of MADs"),
        ("-C none --capture old.pcap", 3, "no MAD was sent, so the capture old.pcap was not written"),
        ("diff fabric.json fabric.json --capture old.pcap", 0, "no MAD was sent"),
        ("--demo --capture both -o both", 4, "the capture is no longer at both"),
    ]:
        result = run("ibwalk", *options.split(), cwd=tmp_path)
        assert result.code == code and said in result.err, (options, result.err)
    assert (tmp_path / "old.pcap").read_bytes() == old and (tmp_path / "fabric.json").read_text() == snapshot


def test_every_look_of_a_run_goes_into_one_capture(tmp_path):
    """ibfw verify opens the port anew for each."""
    fixtures = ROOT / "tests/fixtures"
    env = stand_in(fixtures / "snapshot-1.json") | {"STAND_IN_SYSFS": str(tmp_path / "sys")}
    run("ibfw", "verify", fixtures / "plan-1.json", "--wait", 1, "--capture", tmp_path / "run.pcap", env=env)
    first_requests = f"{REQUESTS} && infiniband.mad.attributeid == 0x11 && infiniband.smpdirected.hopcount == 0"
    looks = [
        transaction >> 32 for (transaction,) in numbers(tmp_path / "run.pcap", first_requests, "mad.transactionid")
    ]
    assert len(looks) > 1 and looks == list(range(1, len(looks) + 1))
