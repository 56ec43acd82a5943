"""ibmetrics --shard: shards on different hosts of one fabric, beside one exporter and before a real Prometheus."""

import math
import re
from collections import Counter
from contextlib import ExitStack
from dataclasses import replace

import pytest
from exporter import Metrics, eventually, serving
from prometheus import DASHBOARD, MONITORING, scraping
from rig import ROOT, fattree, host_id, ibsim, run, switch_id

FIRMWARE = ("firmware 1-23 0x101b 20.39.1002 MT_0000000223", "firmware 24-24 0x101b 20.31.1014 MT_0000000223")
# The checks of which each shard counts its own findings.
PER_SHARD = re.compile("link-(errors|flapping|margin)|congestion|bit-errors|module-.*|chip-hot|.*-failed")
PANELS = {panel["title"]: panel for panel in DASHBOARD["panels"] if "targets" in panel}


def joined(series):
    """Those about the fabric, with the findings summed. Any other that comes twice is an error."""
    values = {}
    for name, labels, value in series:
        key = (name, *sorted(labels.items()))
        if name in ("doctor_findings", "doctor_skipped_info") and PER_SHARD.fullmatch(labels["check"]):
            values[key] = values.get(key, 0) + value if name == "doctor_findings" else value
        elif not name.startswith("exporter_"):
            assert key not in values
            values[key] = value
    return values


def printed(*arguments):
    result = run("ibmetrics", "--once", *arguments)
    assert result.code == 0, result.err
    return [(name, *series) for name, family in Metrics(result.out).families.items() for series in family]


@pytest.mark.parametrize(
    ("count", "options"), [(2, ""), (5, "--physical --counters all"), (3, "--hosts gpu[01-09] --rail mlx5_[0-3]")]
)
def test_the_shards_of_the_demo_add_up(count, options):
    options = ["--demo", *options.split()]
    whole = joined(printed(*options))
    parts = joined(each for i in range(1, count + 1) for each in printed(*options, "--shard", f"{i}/{count}"))
    assert {*parts} == {*whole} and any(key[0] == "doctor_fault_info" for key in whole)
    assert {key: parts[key] for key in whole if key[0] == "doctor_findings"}.items() <= whole.items()


def test_the_shards_of_a_file_add_up_in_every_value(tmp_path):
    saved = tmp_path / "fabric.json"
    run("ibwalk", "--demo", "--all", "--json", "-o", saved)
    parts = joined(each for i in (1, 2, 3) for each in printed("--from", saved, "--shard", f"{i}/3"))
    assert parts == joined(printed("--from", saved))


def test_a_shard_may_have_no_link_at_all():
    parts = joined(each for i in range(1, 17) for each in printed("--demo=2", "--shard", f"{i}/16"))
    assert Counter(key[0] for key in parts if "doctor" not in key[0]) == Counter(
        key[0] for key in joined(printed("--demo=2")) if "doctor" not in key[0]
    )


@pytest.mark.parametrize(
    ("shard", "complaint"),
    [
        ("0/4", "there is no shard '0/4'; they go from 1/4 to 4/4"),
        ("5/4", "there is no shard '5/4'"),
        ("1/0", "there may be 1 to 64"),
        ("1/65", "there may be 1 to 64"),
        ("2", "'2' is not a shard; write 2/4"),
        ("2of4\x1b", r"'2of4\x1b' is not a shard"),
    ],
)
def test_a_wrong_shard_is_refused(shard, complaint):
    result = run("ibmetrics", "--demo", "--once", "--shard", shard)
    assert (result.code, result.out) == (2, "") and "--shard: " in result.err and complaint in result.err


def test_the_fabrics_file_names_the_shard_and_other_tools_pass_it_over(tmp_path):
    file = tmp_path / "compute.conf"
    file.write_text("Shard = 2/3\r\n")
    with serving("--demo=8", "--fabric", file) as exporter:
        metrics = exporter.scrape()
        assert "serving shard 2/3 of a simulated fabric" in exporter.log.read_text()
    assert metrics.values("exporter_shard_served") == [0, 1, 0]
    manual = (ROOT / "docs" / "prometheus.md").read_text()
    assert all(f"`{name.removeprefix('exporter_')}`" in manual for name in metrics.families if "shard" in name)
    assert ("exporter_shard_served", {"shard": "3"}, 1) in printed("--demo=8", "--fabric", file, "--shard", "3/3")
    assert run("ibwalk", "--demo=8", "--fabric", file).code == 0


def test_a_shard_that_is_out_of_reach_serves_none(tmp_path):
    file = tmp_path / "infiniband.prom"
    assert run("ibmetrics", "--once", "--shard", "1/2", "-C", "no-such-adapter", "-o", file).code == 3
    assert Metrics(file.read_text()).values("exporter_shard_served") == [0, 0]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Prometheus, with a job for each way to set up the shards of one fabric, and the shard that is to be lost."""
    folder = tmp_path_factory.mktemp("shards")
    rules = folder / "alerts.yml"
    rules.write_text((MONITORING / "alerts.yml").read_text().replace("for: 5m", "for: 2s"))
    with ibsim(fattree(folder, 24, 8)) as fabric, ExitStack() as stack:
        fabric.scenario(*FIRMWARE)
        fabric.console(
            f"PerformanceSet {host_id(9)}[1] PortCounters.PortRcvErrors=900",
            f"PerformanceSet {switch_id(26)}[6] PortCounters.LinkDownedCounter=3",
            f"Unlink {switch_id(26)}[6]",
        )

        def on_host(lid, *options):
            host = replace(fabric, env=fabric.env | {"SIM_HOST": host_id(lid).strip('"')})
            return stack.enter_context(serving("-d", 2, *options, on=host))

        first, second, third = (on_host(7 * i, "--shard", f"{i}/3") for i in (1, 2, 3))
        victim = on_host(2, "--shard", "2/3")
        jobs = {
            "one": [on_host(1)],
            "sound": [first, second, third],
            "lost": [first, victim, third],
            "unlisted": [first, third],
            "doubled": [first, second, third, second],
            "mismatched": [first, second, on_host(3, "--shard", "3/4")],
            "elsewhere": [first, second, stack.enter_context(serving("--demo=8", "--shard", "3/3"))],
        }
        named = {f"infiniband-{job}": {f"{job}{i}": each for i, each in enumerate(jobs[job], 1)} for job in jobs}
        prometheus = stack.enter_context(scraping(folder, named, rules))
        targets = sum(map(len, jobs.values()))
        eventually(lambda: len(prometheus.query("changes(infiniband_exporter_sweeps_total[1m]) > 1")) >= targets - 1)
        eventually(lambda: len(prometheus.query("infiniband_exporter_info")) == targets)
        yield prometheus, victim


def stored(prometheus, job):
    for row in prometheus.query(f'{{__name__=~"infiniband_.*", job="infiniband-{job}"}}'):
        labels = {name: value for name, value in row["metric"].items() if name not in ("job", "instance")}
        yield labels.pop("__name__").removeprefix("infiniband_"), labels, float(row["value"][1])


def firing(prometheus, job):
    rows = prometheus.query(f'ALERTS{{alertstate="firing", alertname=~".*Shard.*", job="infiniband-{job}"}}')
    return {(row["metric"]["alertname"].removeprefix("Infiniband"), row["metric"].get("shard")) for row in rows}


def shown(prometheus, title, instance):
    return [row for target in PANELS[title]["targets"] for row in prometheus.query(target["expr"], instance)]


def test_prometheus_has_the_series_of_one_exporter(site):
    one, shards = (joined(stored(site[0], job)) for job in ("one", "sound"))
    # No shard can follow congestion from switch to switch, and each says so in place of "no findings".
    assert {*shards} - {*one} == {("doctor_skipped_info", ("cause", "part_of_fabric"), ("check", "congestion"))}
    assert {key[:2] for key in {*one} - {*shards}} == {("doctor_findings", ("check", "congestion"))}
    # The exporters' own MADs are traffic.
    steady = [key for key in one if key in shards and not re.search("(data_bytes|packets)_total|_seconds$", key[0])]
    assert len(steady) > 1800 and [key for key in steady if one[key] != shards[key]] == []
    blamed = {dict(key[1:])["check"] for key in one if key[0] == "doctor_fault_info"}
    assert blamed >= {"link-errors", "link-down", "firmware-mixed"}


def test_the_dashboard_joins_the_shards(site):
    prometheus = site[0]
    assert (prometheus.instances("one1"), prometheus.instances("sound2")) == ({"one1"}, {"sound1", "sound2", "sound3"})
    for title, panel in PANELS.items():
        one, shards = (shown(prometheus, title, instance) for instance in ("one1", "sound2"))
        assert bool(one) == bool(shards), title
        if panel["type"] == "stat":
            assert [row["value"][1] for row in one] == [row["value"][1] for row in shards], title
    assert firing(prometheus, "sound") == firing(prometheus, "one") == set()
    assert {rule["health"] for group in prometheus.api("rules")["groups"] for rule in group["rules"]} == {"ok"}


@pytest.mark.parametrize(
    ("job", "alerts"),
    [
        ("lost", {("ShardMissing", "2")}),
        ("unlisted", {("ShardMissing", "2")}),
        ("doubled", {("ShardDoubled", "2")}),
        ("mismatched", {("ShardCountsDiffer", None), ("ShardMissing", "4")}),
        ("elsewhere", {("ShardSeesTooLittle", None)}),
    ],
)
def test_shards_that_do_not_add_up_raise_an_alert_and_show_no_healthy_panel(site, job, alerts):
    prometheus, victim = site
    if job == "lost":
        eventually(lambda: not firing(prometheus, job))
        assert victim.stop() == 0
    eventually(lambda: firing(prometheus, job) == alerts)
    assert [row["value"][1] for row in shown(prometheus, "Fabric", f"{job}1")] == ["-1"]
    for title in PANELS.keys() - {"Fabric", "Source", "Sweeps", "Load on the fabric"}:
        rows = shown(prometheus, title, f"{job}1")
        says_so = any("do not add up" in str(row["metric"]) or math.isnan(float(row["value"][1])) for row in rows)
        assert says_so or (not rows and PANELS[title]["fieldConfig"]["defaults"].get("noValue") != "none"), title
