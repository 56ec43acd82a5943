"""The files in monitoring/, before a real Prometheus and systemd's own checker."""

import json
import re
import shutil
from functools import partial

import pytest
from exporter import eventually, serving
from prometheus import DASHBOARD, MONITORING, VARIABLES, scraping
from rig import BUILD, fattree, host_id, ibsim, run, switch_id

# Those with NaN only put a warning in the legend: see test_shards.py.
QUERIES = {
    f"{panel['title']} {target['refId']}": target["expr"]
    for panel in DASHBOARD["panels"]
    for target in panel.get("targets", [])
    if not target["expr"].startswith("NaN")
}


@pytest.fixture(scope="module")
def prometheus(tmp_path_factory):
    """It scrapes the instance "demo", and "ibsim": a fabric with a stuck counter, that then loses a link."""
    folder = tmp_path_factory.mktemp("prometheus")
    with ibsim(fattree(folder, 24, 8)) as fabric:
        fabric.scenario("firmware 1-34 0x101b 20.39.1002 MT_0000000223", "traffic 25 3 12.5e9 1e9")
        fabric.console(f"PerformanceSet {switch_id(25)}[2] PortCounters.SymbolErrorCounter=65535")
        with (
            serving("--demo", "--physical", "-d", 1) as demo,
            serving("-d", 0.7, "-t", 100, on=fabric) as live,
            scraping(folder, {"ibmetrics": {"demo": demo, "ibsim": live}}, MONITORING / "alerts.yml") as server,
        ):
            eventually(lambda: server.query('infiniband_switch_info{instance="ibsim"}'))
            fabric.console(
                f"Unlink {switch_id(26)}[2]",
                f"PerformanceSet {switch_id(25)}[4] PortCounters.LinkDownedCounter=9",
                f"PerformanceSet {switch_id(25)}[4] PortCounters.PortXmitDiscards=900",
                f"PerformanceSet {host_id(9)}[1] PortCounters.PortRcvErrors=900",
            )
            yield server


def test_the_alert_rules_pass_their_tests():
    assert run("promtool", "check", "rules", "--lint-fatal", MONITORING / "alerts.yml").code == 0
    result = run("promtool", "test", "rules", MONITORING / "alerts_test.yml")
    assert result.code == 0, result.out + result.err
    alerts = re.findall(r"alert: (\w+)", (MONITORING / "alerts.yml").read_text())
    assert {*alerts} == {*re.findall(r"alertname: (\w+)\n +exp_alerts", (MONITORING / "alerts_test.yml").read_text())}


@pytest.mark.parametrize("panel", QUERIES)
def test_each_query_of_the_dashboard_finds_something(prometheus, panel):
    eventually(lambda: prometheus.query(QUERIES[panel], "ibsim") or prometheus.query(QUERIES[panel], "demo"))


def test_each_table_shows_labels_that_its_query_has(prometheus):
    for panel in (each for each in DASHBOARD["panels"] if each["type"] == "table"):
        rows = eventually(partial(prometheus.query, panel["targets"][0]["expr"], "ibsim"))
        shown = panel["transformations"][0]["options"]["include"]["names"]
        assert {*shown} <= {"Value", *(label for row in rows for label in row["metric"])}, panel["title"]


def test_a_panel_of_rates_has_a_least_interval_for_scrapes_of_a_minute():
    panels = [panel for panel in DASHBOARD["panels"] if "$__rate_interval" in json.dumps(panel)]
    assert panels and {panel["interval"] for panel in panels} == {"1m"}


def test_the_dashboards_menus_have_entries(prometheus):
    for variable in (VARIABLES["instance"], VARIABLES["switch"]):
        selector, label = re.fullmatch(r"label_values\((.*), (\w+)\)", variable["query"]).groups()
        assert prometheus.api(f"label/{label}/values", **{"match[]": selector.replace("$instances", "ibsim")})


def test_the_dashboard_shows_the_planted_load(prometheus):
    """Half of 4xHDR, although sweeps and scrapes keep different beats."""
    expression = QUERIES["Fullest links, sending A"]
    eventually(lambda: prometheus.query('count_over_time(up{instance="ibsim"}[1m]) > 6'))
    fullest = max(prometheus.query(expression, "ibsim"), key=lambda row: float(row["value"][1]))
    assert (fullest["metric"]["uplink"], float(fullest["value"][1])) == ("node00003 mlx5_0", pytest.approx(0.5, 0.1))


def test_the_alerts_see_what_is_really_served(prometheus):
    wanted = {"InfinibandHostLinkDown", "InfinibandCountersSaturated", "InfinibandLinkFlapping", "InfinibandLinkErrors"}
    eventually(lambda: wanted <= {alert["labels"]["alertname"] for alert in prometheus.api("alerts")["alerts"]})
    flaps = [
        alert["labels"] for alert in prometheus.api("alerts")["alerts"] if "Flapping" in alert["labels"]["alertname"]
    ]
    assert [(each["from_name"], each["to_name"]) for each in flaps if each["instance"] == "ibsim"] == [
        ("leaf0001", "node00004 mlx5_0")
    ]
    rules = [rule for group in prometheus.api("rules")["groups"] for rule in group["rules"]]
    assert {rule["health"] for rule in rules} == {"ok"}
    named = {name for rule in rules for name in re.findall(r"infiniband_\w*[a-z]\b", rule["query"])}
    absent = named - {*prometheus.api("label/__name__/values")}
    assert {name for name in absent if "_shard_" not in name} == {"infiniband_exporter_last_execution"}


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd")
def test_systemd_accepts_the_unit_and_finds_it_hardened(tmp_path):
    unit = tmp_path / "ibmetrics.service"
    unit.write_text((MONITORING / unit.name).read_text().replace("ExecStart=", f"ExecStart={BUILD}/bin/"))
    result = run("systemd-analyze", "verify", "--man=no", unit)
    assert result.code == 0 and unit.name not in result.err
    assert run("systemd-analyze", "security", "--offline=true", "--threshold=20", unit).code == 0
