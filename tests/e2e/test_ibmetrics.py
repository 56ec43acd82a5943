"""ibmetrics beside infiniband-diags, ibdoctor and promtool."""

import gzip
import re
import resource
import subprocess
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from checks import real_file
from exporter import Metrics, eventually, get, serving
from rig import ROOT, environment, fattree, host_id, ibsim, run, switch_id

FIRMWARE = ("firmware 1-24 0x101b 20.39.1002 MT_0000000223", "firmware 25-34 0xd2f0 27.2012.120 MT_0000000063")
LEAF1 = "0x0c42a10300000190"
HOST5 = "0xb8599f0300000051"

# What dashboards know each of perfquery's fields as. Under QP1Dropped, perfquery 44 prints VL15Dropped.
NAMES = {
    "PortXmitData": "transmit_data_bytes",
    "PortRcvData": "receive_data_bytes",
    "PortXmitPkts": "transmit_packets",
    "PortRcvPkts": "receive_packets",
    "PortUnicastXmitPkts": "unicast_transmit_packets",
    "PortUnicastRcvPkts": "unicast_receive_packets",
    "PortMulticastXmitPkts": "multicast_transmit_packets",
    "PortMulticastRcvPkts": "multicast_receive_packets",
    "SymbolErrorCounter": "symbol_error",
    "LinkErrorRecoveryCounter": "link_error_recovery",
    "LinkDownedCounter": "link_downed",
    "PortRcvErrors": "receive_errors",
    "PortRcvRemotePhysicalErrors": "receive_remote_physical_errors",
    "PortRcvSwitchRelayErrors": "receive_switch_relay_errors",
    "PortXmitDiscards": "transmit_discards",
    "PortXmitConstraintErrors": "transmit_constraint_errors",
    "PortRcvConstraintErrors": "receive_constraint_errors",
    "LocalLinkIntegrityErrors": "local_link_integrity_errors",
    "ExcessiveBufferOverrunErrors": "excessive_buffer_overrun_errors",
    "VL15Dropped": "vl15_dropped",
    "PortXmitWait": "transmit_wait",
}
DETAILS = {
    "PortLocalPhysicalErrors": "local_physical_errors",
    "PortMalformedPktErrors": "malformed_packet_errors",
    "PortBufferOverrunErrors": "buffer_overrun_errors",
    "PortDLIDMappingErrors": "dli_mapping_errors",
    "PortVLMappingErrors": "vl_mapping_errors",
    "PortLoopingErrors": "looping_errors",
}


@pytest.fixture
def fabric(tmp_path):
    """24 hosts, 6 leaves and 4 spines."""
    with ibsim(fattree(tmp_path, 24, 8)) as running:
        running.scenario(*FIRMWARE)
        yield running


def accepted(text):
    """The metrics, once promtool has passed them."""
    verdict = run("promtool", "check", "metrics", stdin=text)
    assert (verdict.code, verdict.out + verdict.err) == (0, "")
    return Metrics(text)


def expect_links_of_ibnetdiscover(metrics, ports):
    end = r"(SW|CA) +(\d+) +(\d+) (0x\w+)"
    stock = re.findall(rf"^{end} .*? - {end} \( '(.*)' - '(.*)' \)$", ports, re.MULTILINE)
    ours = []
    for kind, word in (("switch", "SW"), ("hca", "CA")):
        lids = {device["guid"]: device["lid"] for device in metrics.labels(f"{kind}_info")}
        for link in metrics.labels(f"{kind}_uplink_info"):
            far = (link[f"uplink_{part}"] for part in ("type", "lid", "port", "guid"))
            ours.append((word, lids[link["guid"]], link["port"], link["guid"], *far, link[kind], link["uplink"]))
    assert stock and sorted(ours) == sorted((*ends, near.strip(), far.strip()) for *ends, near, far in stock)


def test_once_has_the_links_of_ibnetdiscover(fabric):
    result = fabric.run("ibmetrics", "--once")
    assert (result.code, result.err, fabric.report()["sets"]) == (0, "", 0)
    metrics = accepted(result.out)
    assert metrics.values("exporter_mads_sent_total") == [fabric.report()["mads"]]
    expect_links_of_ibnetdiscover(metrics, fabric.run("ibnetdiscover", "--ports").out)
    assert metrics.values("switch_port_rate_bytes_per_second") == [25e9] * 72
    assert metrics.labels("hca_hardware_info", guid=HOST5) == [
        {"guid": HOST5, "firmware_version": "20.39.1002", "psid": "MT_0000000223", "hca": "node00005 mlx5_0"}
    ]
    executions = {labels["collector"]: value for labels, value in metrics.select("exporter_last_execution")}
    assert executions == dict.fromkeys(
        ("ibnetdiscover-runonce", "switch-runonce", "hca-runonce"), pytest.approx(time.time(), abs=300)
    )


@pytest.mark.parametrize("name", ["cluster-144", "ndr-cluster"])
def test_real_clusters_have_the_links_of_ibnetdiscover(name):
    with ibsim(real_file(f"topologies/{name}.topo")) as fabric:
        result = fabric.run("ibmetrics", "--once", "--no-firmware", "--counters", "data")
        assert result.code == 0
        expect_links_of_ibnetdiscover(accepted(result.out), fabric.run("ibnetdiscover", "--ports").out)


def test_each_counter_is_perfquerys_under_its_usual_name(fabric):
    extended = [field for field in NAMES if field.endswith(("Data", "Pkts"))]
    basic = [field for field in NAMES if field not in extended]
    commands = [
        f"PortCountersExtended.{field.replace('Multicast', 'MultiCast')}={(number + 1) * 10**12}"
        for number, field in enumerate(extended)
    ]
    commands += [f"PortCounters.{field}={number + 1}" for number, field in enumerate(basic)]
    commands += [
        f"PortRcvErrorDetails.{field.replace('Pkt', 'Packet')}={number + 100}" for number, field in enumerate(DETAILS)
    ]
    fabric.console(*(f"PerformanceSet {switch_id(25)}[3] {command}" for command in commands))

    metrics = accepted(fabric.run("ibmetrics", "--once", "--counters", "all").out)
    shown = "".join(fabric.run("perfquery", *flag, 25, 3).out for flag in ([], ["-x"], ["-E"]))
    stock = {field: int(value) for field, value in re.findall(r"^(\w+):\.*(\d+)$", shown, re.MULTILINE)}
    # No two have the same value, so a swap would show.
    assert len({stock[field] for field in NAMES | DETAILS}) == len(NAMES | DETAILS)
    for field, name in (NAMES | DETAILS).items():
        expected = stock[field] * (4 if field.endswith("Data") else 1)
        # The queries themselves are traffic.
        assert metrics.values(f"switch_port_{name}_total", guid=LEAF1, port="3") == [pytest.approx(expected)], field


def test_hostile_descriptions_stay_text(tmp_path):
    hostile = {
        b"back\\slash\\": "back\\slash\\",
        b"x\\n} 1": "x\\n} 1",
        b"\x1b[2J\xff\xc3": "\\x1b[2J\\xff\\xc3",
        "  ünï 節点 ".encode(): "ünï 節点",
        b"{{ $value }},a='b'": "{{ $value }},a='b'",
    }
    topology = fattree(tmp_path, 24, 8)
    for number, description in enumerate(hostile, 2):
        topology.write_bytes(topology.read_bytes().replace(b"node%05d mlx5_0" % number, description))
    (tmp_path / "names").write_text(f'{LEAF1} "rack 1, top"\n')
    with ibsim(topology) as fabric:
        result = fabric.run("ibmetrics", "--once", "--no-firmware", "--node-name-map", tmp_path / "names")
    metrics = accepted(result.out)
    assert [labels["hca"] for labels in metrics.labels("hca_info")][1:6] == [*hostile.values()]
    assert metrics.labels("switch_info", guid=LEAF1)[0]["switch"] == "rack 1, top"


def test_a_silent_node_costs_only_its_own_series(fabric):
    fabric.console(f"Error {host_id(5)} 100")
    result = fabric.run("ibmetrics", "--once", "-t", 100)
    assert result.code == 4 and "leaf0002 port 1" in result.err
    metrics = accepted(result.out)
    assert HOST5 not in result.out and len(metrics.values("hca_port_symbol_error_total")) == 23
    assert metrics.values("exporter_gaps", cause="no_answer") == [1]
    assert metrics.values("exporter_collect_timeouts", collector="ibnetdiscover-runonce") == [1]


def test_unknown_firmware_gets_a_warning(fabric):
    fabric.scenario(FIRMWARE[0])
    result = fabric.run("ibmetrics", "--once", "-t", 100)
    assert result.code == 0 and "no firmware from 10 devices" in result.err
    assert Metrics(result.out).values("exporter_unread_firmware") == [10]
    result = fabric.run("ibmetrics", "--once", "--no-firmware")
    assert (result.code, result.err, fabric.report()["timeouts"]) == (0, "", 0)


def test_findings_are_ibdoctors():
    metrics = accepted(run("ibmetrics", "--demo", "--once").out)
    ran = {labels["check"] for labels in metrics.labels("doctor_findings")}
    skipped = {labels["check"] for labels in metrics.labels("doctor_skipped_info", cause="no_second_reading")}
    assert skipped == {"link-errors", "link-flapping", "congestion"}
    doctor = run("ibdoctor", "--demo", "--json", "--watch", 0, "--only", ",".join(ran)).json()
    ours = {
        (labels["check"], labels["severity"]): count for labels, count in metrics.select("doctor_findings") if count
    }
    assert len(ours) > 3 and ours == Counter((each["check"], each["severity"]) for each in doctor["findings"])
    assert metrics.labels("exporter_info")[0]["source"] == "demo"


def test_hosts_narrow_the_series():
    metrics = accepted(run("ibmetrics", "--demo", "--once", "--hosts", "gpu[01-02]", "--rail", "mlx5_0").out)
    assert [labels["hca"] for labels in metrics.labels("hca_info")] == ["gpu01 mlx5_0", "gpu02 mlx5_0"]
    assert len(metrics.values("switch_port_transmit_data_bytes_total")) == 2


def test_the_manual_names_every_metric():
    manual = (ROOT / "docs" / "prometheus.md").read_text()
    with serving("--demo", "--counters", "all") as exporter:
        names = {*exporter.scrape().families, *Metrics(run("ibmetrics", "--demo", "--once").out).families}
    short = {re.sub(r"^(switch|hca)_port_(.*)_total$|^(switch|hca|exporter|doctor)_", r"\2", name) for name in names}
    assert [name for name in short if not re.search(rf"[`_]{name}`", manual)] == []


def test_the_text_file_is_replaced_in_one_step(tmp_path):
    path = tmp_path / "infiniband.prom"
    path.write_text("old\n")
    with path.open() as reader:
        result = run("ibmetrics", "--demo=8", "--once", "-o", path)
        assert (result.code, result.out, reader.read()) == (0, "", "old\n")
    written = path.read_text()
    assert len(accepted(written).labels("hca_info")) == 8

    full = subprocess.run(
        ["ibmetrics", "--demo", "--once", "-o", path],
        env=environment(),
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000)),
    )
    assert full.returncode == 2 and b"File too large" in full.stderr
    assert path.read_text() == written and list(tmp_path.iterdir()) == [path]


def test_without_a_fabric_the_text_file_keeps_no_old_counters(tmp_path):
    path = tmp_path / "infiniband.prom"
    run("ibmetrics", "--demo=8", "--once", "-o", path)
    assert run("ibmetrics", "-C", "no_such_adapter", "--once", "-o", path).code == 3
    metrics = accepted(path.read_text())
    assert metrics.values("exporter_fabric_up") == [0] and all(name.startswith("exporter") for name in metrics.families)
    for mode in (["--once"], ["--listen", "127.0.0.1:0"]):
        result = run("ibmetrics", "-C", "no_such_adapter", *mode)
        assert (result.code, result.out, result.err.count("\n")) == (3, "", 1)


def test_hosts_that_are_gone_leave_no_old_counters_either(tmp_path):
    path = tmp_path / "infiniband.prom"
    run("ibmetrics", "--demo=8", "--once", "-o", path)
    assert run("ibmetrics", "--demo=8", "--hosts", "node00009", "--once", "-o", path).code == 2
    assert accepted(path.read_text()).values("exporter_fabric_up") == [0]


def test_a_saved_fabric_is_exported_once_and_never_served():
    saved = run("ibwalk", "--demo=8", "--all", "--json").out
    metrics = accepted(run("ibmetrics", "--from", "-", "--once", stdin=saved).out)
    assert len(metrics.values("hca_port_symbol_error_total")) == len(metrics.values("hca_hardware_info")) == 8
    dump = run("ibmetrics", "--from", "-", "--once", stdin=run("ibwalk", "--demo=8", "--format", "ibnetdiscover").out)
    metrics = accepted(dump.out)
    assert (dump.code, len(metrics.values("hca_uplink_info")), metrics.values("hca_port_symbol_error_total")) == (
        4,
        8,
        [],
    )
    assert run("ibmetrics", "--from", "-", "--listen", "127.0.0.1:0", stdin=saved).code == 2


def test_the_log_tells_of_switches_that_are_cut_off(fabric):
    with serving("-d", 0.1, "-t", 50, on=fabric) as exporter:
        fabric.console(f"Unlink {switch_id(27)}")
        eventually(lambda: "9 switches are connected now, and 10 before" in exporter.log.read_text())


def test_a_closed_pipe_ends_it_quietly():
    result = run("bash", "-o", "pipefail", "-c", "ibmetrics --demo --once | head -n 1")
    assert (result.code, result.out[:6], result.err) == (0, "# HELP", "")


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("--listen 9315", "not an address and a port"),
        ("--once --counters data,symbol", "no counter 'symbol'"),
        ("--listen 127.0.0.1:0 -d 0", "--delay"),
        ("--listen 127.0.0.1:0 -o file", "--once"),
        ("--once -o /no/such/folder/file", "No such file"),
        ("--once --hosts nobody", "nobody"),
        ("--listen 127.0.0.1:0 --hosts nobody", "nobody"),
        ("--listen 127.0.0.1:0 --keys /no/such/keys", "/no/such/keys"),
        ("--once --skip nonsense", "nonsense"),
    ],
)
def test_wrong_usage_is_named(arguments, complaint):
    result = run("ibmetrics", "--demo=8", *arguments.split())
    assert (result.code, result.out) == (2, "") and complaint in result.err


def test_scrapes_send_no_mad(fabric):
    with serving("-d", "1h", on=fabric) as exporter:
        start = time.monotonic()
        [sent] = exporter.scrape_until(lambda now: now.values("exporter_sweeps_total") == [2]).values(
            "exporter_mads_sent_total"
        )
        with ThreadPoolExecutor(10) as scrapers:
            replies = [*scrapers.map(lambda _: get(exporter.address, "/metrics"), range(500))]
        status, packed = get(exporter.address, "/metrics", {"Accept-Encoding": "gzip"})
        assert exporter.stop() == 0
    # Between sweeps, a few ports a second have their state rechecked.
    assert fabric.report()["mads"] - sent < 10 * (time.monotonic() - start + 1)
    texts = [gzip.decompress(packed), *(body for _, body in replies)]
    assert len({re.sub(rb"age_seconds [\d.e-]+\n", b"", text) for text in texts}) == 1
    assert status == 200 and len(packed) < len(texts[0]) / 5
    assert "exporter_last_execution" not in accepted(texts[0].decode()).families


def test_it_follows_a_host_that_goes_and_returns(fabric):
    def link(metrics):
        return metrics.values("switch_port_link_up", uplink="node00005 mlx5_0")

    with serving("-d", 0.2, "-t", 100, on=fabric) as exporter:
        assert link(exporter.scrape()) == [1]
        fabric.console(f"Unlink {host_id(5)}[1]")
        metrics = exporter.scrape_until(lambda now: link(now) != [1])
        assert link(metrics) == metrics.values("hca_port_link_up", guid=HOST5) == [0]
        assert metrics.values("hca_port_symbol_error_total", guid=HOST5) == []
        fabric.console(f"ReLink {host_id(5)}[1]")
        assert link(exporter.scrape_until(lambda now: now.values("hca_port_symbol_error_total", guid=HOST5))) == [1]


def test_the_log_tells_each_trouble_once(fabric):
    def told(text):
        return exporter.log.read_text().count(text)

    fabric.scenario(FIRMWARE[0])
    with serving("-d", 0.1, "-t", 50, on=fabric) as exporter:
        eventually(lambda: told("no firmware from 10 devices"))
        fabric.console(f"Error {host_id(5)} 100")
        [sweeps] = exporter.scrape_until(lambda now: any(now.values("exporter_gaps"))).values("exporter_sweeps_total")
        exporter.scrape_until(lambda now: now.values("exporter_sweeps_total")[0] > sweeps + 5)
        assert 1 <= told("only in part") <= 2 and told("leaf0002 port 1") + told("node00005")
        fabric.console(f"Error {host_id(5)} 0")
        eventually(lambda: told("in sight again"))


def test_it_outlives_the_loss_of_its_own_link(fabric):
    fabric.env["SIM_HOST"] = host_id(9).strip('"')  # OpenSM, on the first host, has to notice the link's return
    with serving("-d", 0.2, "-t", 100, on=fabric) as exporter:
        fabric.console(f"Unlink {host_id(9)}[1]")
        blind = exporter.scrape_until(lambda now: now.values("exporter_fabric_up") == [0])
        assert all(name.startswith("exporter") for name in blind.families)
        status, why = get(exporter.address, "/healthz")
        assert status == 503 and b"down" in why
        fabric.console(f"ReLink {host_id(9)}[1]")
        exporter.scrape_until(lambda now: len(now.values("hca_port_symbol_error_total")) == 24)
        eventually(lambda: re.search("out of reach.*in sight again", exporter.log.read_text(), re.DOTALL))
        assert get(exporter.address, "/healthz") == (200, b"ok\n") and exporter.stop() == 0
