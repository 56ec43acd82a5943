"""ibdoctor on the demo, on saved cases and on real clusters' dumps."""

import json
import re

import pytest
from checks import real_file, validated
from rig import ROOT, environment, run


def judge(*options, **how):
    result = run("ibdoctor", "--json", *options, **how)
    verdict = validated(result.json())
    assert result.code == {"clean": 0, "fabric": 1, "unknown": 4}[verdict["verdict"]]
    return verdict


def blamed(verdict):
    return [each for each in verdict["findings"] if each["severity"] != "note"]


def places(verdict):
    return [(each["severity"], each["check"], each["name"], each["port"]) for each in blamed(verdict)]


@pytest.fixture(scope="module")
def case(tmp_path_factory):
    """The demo as --save keeps it, and the verdict that was given then."""
    path = tmp_path_factory.mktemp("case") / "case.json"
    return path, judge("--demo", "--save", path)


def test_finds_what_the_demo_plants_and_nothing_else(case):
    assert places(case[1]) == [
        ("error", "link-degraded", "rail3", 7),
        ("error", "link-errors", "rail2", 12),
        ("warning", "link-flapping", "rail1", 55),
        ("warning", "link-down", "rail5", 47),
        ("warning", "rail-miswired", "gpu19 mlx5_4", 1),
        ("warning", "firmware-mixed", "gpu28 mlx5_0", None),
        ("warning", "firmware-mixed", "rail6", None),
    ]
    assert [each["name"] for each in case[1]["findings"] if each["check"] == "congestion"] == ["storage1"]


def test_a_healthy_fabric_is_clean_and_says_how_long_it_was_watched():
    result = run("ibdoctor", "--demo=100", "--watch", 0.2)
    assert result.code == 0
    assert re.match(r"Clean: no fault in the simulated fabric \(watched for \d[\d.]* m?s\)\.\n\nSkipped", result.out)


def test_a_saved_case_gives_the_same_verdict_and_is_a_snapshot(case):
    path, verdict = case
    assert judge("--from", path) == verdict
    assert run("ibwalk", "--from", path, "path", "store01", "store40").code == 0


def test_a_saved_case_keeps_the_question(tmp_path):
    ignore, path = tmp_path / "ignore", tmp_path / "case.json"
    ignore.write_text("link-errors gpu12\n")
    question = ("--hosts", "gpu12,store01", "--rail", "mlx5_[02]", "--expect", "4xNDR", "--skip", "congestion")
    verdict = judge("--demo", "--watch", 0.3, *question, "--ignore", ignore, "--save", path)
    ignore.unlink()
    assert verdict["accepted"] == 1 and ("error", "link-degraded", "storage1", 1) in places(verdict)
    assert judge("--from", path) == verdict


def test_the_schema_of_a_snapshot_covers_a_case(tmp_path):
    judge("--demo=4", "--watch", 0.1, "--save", tmp_path / "case.json")
    assert "earlier" in validated(json.loads((tmp_path / "case.json").read_text()))["doctor"]


def test_options_choose_checks_and_the_exit_status(case):
    def exit_code(*options):
        return run("ibdoctor", "--from", case[0], *options).code

    assert exit_code("--fail-on", "error") == 1
    assert exit_code("--fail-on", "error", "--skip", "link-degraded,link-errors") == 0
    assert exit_code("--only", "firmware-mixed") == 1
    assert exit_code("--only", "duplicate-description") == 0
    assert exit_code("--only", "duplicate-description", "--fail-on", "note") == 1


@pytest.mark.parametrize(
    "options, cause",
    [
        (["--demo", "--only", "link-eror"], "there is no check 'link-eror'"),
        (["--demo", "--only", "locked-memory"], "leave no check"),
        (["--demo", "--expect", "fast"], "not a rate"),
        (["--demo", "--job", "1"], "runs no job 1"),
        (["--demo", "--job", "4100", "--hosts", "gpu01"], "either --hosts or a job"),
        (["--demo", "--this-job"], "not inside a job"),
        (["--demo", "--ignore", "absent"], "absent"),
        (["--demo", "--save", "absent/case.json"], "absent/case.json"),
        (["--demo", "--save", "-"], "--save needs a file"),
        (["--from", "absent", "--watch", "5"], "needs a live fabric"),
        (["host", "--hosts", "gpu01"], "take no command"),
        (["host", "--sysfs", "absent"], "has no folder 'class'"),
    ],
)
def test_wrong_usage_is_explained(tmp_path, options, cause):
    result = run("ibdoctor", *options, cwd=tmp_path)
    assert (result.code, result.out) == (2, "") and cause in result.err


@pytest.mark.parametrize(
    "variable, value, is_file",
    [
        ("SLURM_JOB_NODELIST", "gpu[07-08]", False),
        ("PBS_NODEFILE", "gpu07\ngpu07\ngpu08\ngpu08\n", True),
        ("LSB_MCPU_HOSTS", "gpu07 8 gpu08 8", False),
        ("PE_HOSTFILE", "gpu07.example 8 all.q@gpu07 UNDEFINED\ngpu08.example 8 all.q@gpu08 UNDEFINED\n", True),
    ],
)
def test_this_job_is_judged_as_its_hosts(case, tmp_path, variable, value, is_file):
    (tmp_path / "hosts").write_text(value)
    verdict = judge("--from", case[0], "--this-job", env={variable: str(tmp_path / "hosts") if is_file else value})
    assert [place for place in places(verdict) if place[0] == "error"] == [("error", "link-degraded", "rail3", 7)]
    assert places(verdict) == places(judge("--from", case[0], "--hosts", "gpu[07-08]"))


def test_a_lid_that_no_port_has_is_an_error_even_among_unnamed_adapters(case):
    (finding,) = blamed(judge("--from", case[0], "--hosts", "store01,0x2710"))
    assert (finding["severity"], finding["summary"]) == ("error", "LID 10000 is not on the fabric")


def test_asks_slurm_for_a_job(case, tmp_path):
    squeue = tmp_path / "squeue"
    squeue.write_text('#!/bin/sh\ncase "$*" in *--jobs=77*) echo "77|user|store[01-02]|copy";; esac\n')
    squeue.chmod(0o755)
    result = run("ibdoctor", "--from", case[0], "--job", 77, env={"PATH": f"{tmp_path}:{environment()['PATH']}"})
    assert result.code == 0 and result.out.startswith("Clean: no fault in the simulated fabric between store[01-02]")


def test_no_check_is_no_verdict(tmp_path):
    (tmp_path / "dump").write_text(run("ibwalk", "--demo=4", "--format", "ibnetdiscover").out)
    assert judge("--from", tmp_path / "dump", "--only", "link-errors")["verdict"] == "unknown"
    (tmp_path / "class").mkdir()
    assert run("ibdoctor", "host", "--sysfs", tmp_path, "--only", "device-files").code == 4


@pytest.mark.parametrize("part", [("--hosts", "gpu[01-02]"), ("--hosts", "gpu01,store01"), ("--rail", "mlx5_0")])
def test_a_part_of_the_fabric_gets_no_finding_that_the_whole_lacks(case, tmp_path, part):
    (tmp_path / "part.json").write_text(run("ibwalk", "--from", case[0], "--json", *part).out)
    verdict = judge("--from", tmp_path / "part.json")
    assert {each["check"] for each in blamed(verdict)} <= {each["check"] for each in blamed(case[1])}
    assert "holds only a part" in verdict["unseen"][0]


def test_hosts_that_an_old_snapshot_lacks_are_watched_or_not_seen(tmp_path):
    old, saved = tmp_path / "old.json", tmp_path / "case.json"
    first = run("ibwalk", "--demo=4", "--json").json()["nodes"]
    host = next(node["host"] for node in first if node["host"])
    old.write_text(run("ibwalk", "--demo=4", "--json", "--hosts", host, "--counters").out)
    assert "the earlier reading lacks" in judge("--demo=4", "--since", old)["unseen"][0]
    old.write_text(run("ibwalk", "--demo=4", "--json", "--hosts", host).out)
    verdict = judge("--demo=4", "--since", old, "--save", saved)
    assert verdict["verdict"] == "clean" and judge("--from", saved) == verdict


def test_the_other_tools_take_a_lid_too():
    assert "gpu12 mlx5_0" in run("ibwalk", "--demo", "nodes", "--hosts", "126").out


def test_the_shell_completes_the_levels():
    assert "note warning error" in run("ibdoctor", "--completion", "bash").out


def test_the_route_of_the_walkthrough_shows_the_fault():
    command = re.search(r"`(ibwalk --demo path .*)`", (ROOT / "docs" / "failing-job.md").read_text())[1]
    assert "SymbolErrorCounter" in run(*command.split()).out


def test_the_manual_describes_every_check():
    checks = [each["check"] for each in validated(run("ibdoctor", "checks", "--json").json())["checks"]]
    assert checks == [line.split()[0] for line in run("ibdoctor", "checks").out.splitlines()[1:]]
    manual = (ROOT / "man" / "ibdoctor.1.scd").read_text()
    assert "link-degraded" in checks and [check for check in checks if f"*{check}*" not in manual] == []


# Every error and warning, in order: anything more would be a false alarm.
REAL_FINDINGS = {
    "avakas.ports": [("link-degraded", "node008 HCA-1 port 1 runs at 4xDDR")],
    "cluster-144.topo": [("uplinks-uneven", "ib1:.* a cable is missing to ib8")],
    "director-putty.topo": [
        ("port-not-active", "0903-01ib0:.* has no LID"),
        ("port-not-active", "^631 adapter ports are up but have no LID"),
        *[("host-missing", r"ibp\w+ of SAT\d+ is not found by name")] * 3,
        ("uplinks-uneven", "^5 leaves have 19 uplinks of 20"),
    ],
    "lab-loopback.topo": [],
    "ndr-cluster.topo": [
        ("host-missing", "^10 hosts lack HCA-5"),
        ("rail-miswired", "^HCA-5 and HCA-6 of b08-p1-dgx-08-c01 are swapped"),
        ("uplinks-uneven", "^12 leaves have 14 to 17 uplinks of 18"),
    ],
    "selene-compute.topo": [
        ("uplinks-uneven", "^15 spine switches"),
        ("uplinks-uneven", "^13 leaves have 19 uplinks of 20: (?!.*MLG)"),
    ],
    "selene-storage.topo": [("uplinks-uneven", "^3 spine switches"), ("uplinks-uneven", "^4 leaves")],
}


@pytest.mark.parametrize("name", REAL_FINDINGS)
def test_a_real_cluster_gets_a_true_and_short_report(name):
    path = real_file(f"topologies/{name}")
    verdict = judge("--from", path)
    assert [each["check"] for each in blamed(verdict)] == [check for check, _ in REAL_FINDINGS[name]]
    for finding, (_, pattern) in zip(blamed(verdict), REAL_FINDINGS[name], strict=True):
        assert re.search(pattern, finding["summary"])
    assert not re.search("Aggregation|MLG", json.dumps(verdict))
    assert not any(host.startswith("MT4") for each in verdict["findings"] for host in each["hosts"])
    assert ("link-errors", "no_counters") in [(each["check"], each["cause"]) for each in verdict["skipped"]]
    assert len(run("ibdoctor", "--from", path).out.splitlines()) < 60


def test_a_dump_that_was_cut_short_is_not_clean():
    assert judge("--from", real_file("topologies/superbench.topo"))["verdict"] == "unknown"


def test_a_trail_that_leaves_the_jobs_links_names_no_root():
    [finding] = judge("--demo", "--hosts", "gpu01,gpu20,store01", "--only", "congestion")["findings"][:1]
    assert "waits for a port beyond" in finding["summary"]


def test_what_the_tools_print_can_be_given_back(case, tmp_path):
    def hosts_judged(given):
        return run("ibdoctor", "--from", case[0], "--hosts", given)

    assert "at gpu12" in hosts_judged("0x0002c90300008000").out
    for given, cause in [("rail2", "which is no host"), ("gpu12 mlx5_2 port 1", "not ports")]:
        assert hosts_judged(given).code == 2 and cause in hosts_judged(given).err
    (tmp_path / "known").write_text("link-errors rail2:12\n")
    assert judge("--from", case[0], "--ignore", tmp_path / "known")["accepted"] == 1
    assert judge("--from", case[0], "--expect", "400G") == judge("--from", case[0], "--expect", "4xNDR")


def test_since_says_when_its_file_has_no_counters():
    plain = run("ibwalk", "--demo=4", "--json").out
    assert "holds no counters" in run("ibdoctor", "--demo=4", "--since", "-", stdin=plain).err
