"""ibdoctor beside real Slurm and Open MPI. The cases are in launch-in-cluster."""

import json
import os
import re
from pathlib import Path

import pytest
from checks import validated
from rig import RIG, Result, run
from sysfs import write_host

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="the cluster needs root")

EPILOG = '#!/bin/sh\nwhile [ "$SLURMD_NODENAME" = n2 ] && [ -e "${SLURM_CONF%/*}/slow" ]; do sleep 0.1; done\n'


def write_fabric(folder):
    """A simulated fabric whose first hosts have the cluster's names."""
    nodes = run("ibwalk", "--demo=4", "--json").json()["nodes"]
    adapters = [node["guid"] for node in nodes if node["kind"] == "adapter"]
    (folder / "names").write_text("".join(f'{guid} "n{i + 1} mlx5_0"\n' for i, guid in enumerate(adapters)))
    (folder / "fabric.topo").write_text(run("ibwalk", "--demo=4", "--node-name-map", folder / "names", "--json").out)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("cluster")
    write_host(path / "sys")
    write_fabric(path)
    (path / "epilog").write_text(EPILOG)
    (path / "epilog").chmod(0o755)
    script, env = Path(__file__).with_name("launch-in-cluster"), {"SLURM_EXTRA": f"Epilog={path}/epilog"}
    cluster = run(RIG / "with-slurm", "bash", script, cwd=path, env=env, timeout=800)
    assert cluster.code == 0, cluster.out + cluster.err
    return path


@pytest.fixture
def case(folder):
    def result(name):
        code, out, err, seconds = (
            (folder / f"{name}.{part}").read_text() for part in ("code", "out", "err", "seconds")
        )
        return Result(int(code), out, err, int(seconds))

    return result


def verdict_of(result):
    """The verdict, the rung that broke first, and the findings that count."""
    assert result.out, result.err
    report = validated(result.json())
    findings = [each for each in report["findings"] if each["severity"] != "note"]
    return report["verdict"], report["launch"]["first_broken"], findings


def states_of(result):
    return [rung["state"] for rung in result.json()["launch"]["rungs"]]


@pytest.mark.parametrize(
    ("name", "launcher"),
    [
        ("sound", "srun"),
        ("sound_as_user", "srun"),
        ("sound_mpirun", "mpirun"),
        ("sound_hydra", "mpirun"),
        ("sound_ssh", "ssh"),
        ("sound_outside", "mpirun"),
        ("pbsdsh", "pbsdsh"),
        ("other_job", "srun"),
    ],
)
def test_a_sound_job_is_clean(case, name, launcher):
    assert verdict_of(case(name)) == ("clean", None, [])
    assert (case(name).code, case(name).json()["launch"]["launcher"]) == (0, launcher)
    assert states_of(case(name)) == ["passed", "passed", "passed", "skipped"]


def test_a_snapshot_names_the_host_of_a_lid(case):
    assert (case("sound_by_lid").code, case("sound_by_lid").json()["launch"]["hosts"]) == (0, ["n1", "n2"])


def test_the_text_has_the_verdict_and_the_ladder(case):
    assert case("sound_text").out.startswith("Clean: no fault in starting a job on n[1-3] (by srun).")
    assert re.search(r"2 reach +passed +3 hosts reached n1 by name, on lo \(127.0.0.11\)", case("sound_text").out)


@pytest.mark.parametrize("name", ["refused", "refused_by_mpirun"])
def test_a_step_that_slurm_refuses_is_the_launchers_fault_though_mpirun_blames_the_network(case, name):
    assert "An ORTE daemon has unexpectedly failed" in case("refused_mpirun").err
    verdict, rung, findings = verdict_of(case(name))
    assert (case(name).code, verdict, rung) == (1, "launcher", "start")
    assert "Requested node configuration is not available" in findings[0]["evidence"]
    assert "the job has n[1-2], and not n3" in findings[0]["evidence"]


@pytest.mark.parametrize("name", ["busy", "busy_by_mpirun"])
def test_a_step_that_would_wait_for_ever_is_ended_and_explained(case, name):
    verdict, rung, (finding,) = verdict_of(case(name))
    assert (verdict, rung) == ("launcher", "start")
    assert "Requested nodes are busy" in finding["evidence"] and "srun --overlap can" in finding["evidence"]
    assert "srun --pty bash" in finding["remedy"] and "SLURM_OVERLAP=1" in finding["remedy"]
    assert states_of(case(name))[:3] == ["broken", "passed", "passed"]
    assert case("busy_text").out.startswith("Faults in the launcher, for n[1-2]: 1 error (it breaks at rung 1, start).")
    assert sorted(case("busy_remedy").out.split()) == ["n1", "n2"]


def test_a_blocked_port_is_named_with_the_interface_that_works(case):
    verdict, rung, (finding,) = verdict_of(case("blocked_port"))
    assert (verdict, rung, finding["hosts"]) == ("launcher", "reach", ["n2"])
    assert re.fullmatch(r"by name, on lo:eth0 \(192.0.2.1\), port \d+: .*gets through on lo:ib0.*", finding["evidence"])
    assert "firewall" in finding["remedy"]


def test_a_closed_interface_that_the_name_avoids_is_a_note(case):
    (note,) = case("closed_interface").json()["findings"]
    assert (case("closed_interface").code, note["severity"]) == (0, "note") and "lo:eth0" in note["summary"]


def test_wrong_names_are_told_from_a_firewall(case):
    verdict, rung, findings = verdict_of(case("wrong_names"))
    assert (verdict, rung) == ("launcher", "reach")
    assert {each["summary"] for each in findings} == {
        "n2 cannot reach n1, whose name leads elsewhere",
        "n3 cannot find the name n1",
    }


def test_a_host_with_other_software_is_named(case):
    verdict, rung, (finding,) = verdict_of(case("other_software"))
    assert (verdict, rung) == ("host", "hosts")
    assert finding["summary"] == "n3 has MPI Open MPI 5.0.3, the other 2 have Open MPI 4.1.4"


def test_a_daemon_that_does_not_run_is_told_from_ssh(case):
    verdict, rung, (finding,) = verdict_of(case("other_daemon"))
    assert (verdict, rung) == ("launcher", "start")
    assert "ORTE" in finding["evidence"] and "ssh can" in finding["evidence"] and "same MPI" in finding["remedy"]


def test_hosts_without_adapters_break_the_third_rung(case):
    assert verdict_of(case("no_adapters"))[:2] == ("host", "hosts")


def test_one_bad_host_does_not_hide_the_others(case):
    verdict, _, (finding,) = verdict_of(case("unknown_host"))
    assert (verdict, finding["hosts"]) == ("launcher", ["n9"]) and "Could not resolve" in finding["evidence"]
    assert states_of(case("unknown_host"))[:3] == ["broken", "partial", "partial"]


def test_it_ends_in_time_and_leaves_nothing(case, folder):
    assert "was ended after waiting 3 s" in verdict_of(case("hanging"))[2][0]["evidence"]
    assert case("hanging").seconds <= 12 and case("busy_by_mpirun").seconds <= 16
    assert (case("interrupted").code, case("interrupted").out) == (3, "")
    left = {path.stem: path.read_text() for path in folder.glob("*.left")}
    assert left == dict.fromkeys(["sound", "nested_steps", "hanging", "interrupted", "killed"], "")


def test_a_host_without_ibdoctor_is_no_fault_and_not_clean(case):
    assert verdict_of(case("not_installed")) == ("unknown", None, [])
    assert "does not run there" in case("not_installed").json()["unseen"][0]


def test_a_probe_without_the_secret_is_not_admitted(case):
    assert verdict_of(case("stranger"))[:2] == ("launcher", "reach")
    assert states_of(case("stranger"))[2] == "skipped"


@pytest.mark.parametrize("state", ["running", "completing", "ended", "forgotten"])
def test_a_job_has_all_its_hosts_in_every_state(case, state):
    assert "between n[1-3] " in case(state).out, case(state).err


def test_a_job_that_slurm_cannot_give_is_refused(case):
    assert case("never").code == 2 and "Slurm has no job 99999" in case("never").err
    assert case("launch_ended").code == 2 and "has ended" in case("launch_ended").err


def test_a_replay_takes_a_jobs_hosts_and_lifetime_from_slurm(case):
    replay = validated(case("replayed").json())["replay"]
    assert replay["job"]["hosts"] == ["n1", "n2", "n3"]
    shown, recorded = (
        [json.loads(line)["time"] for line in case(name).out.splitlines()] for name in ("replayed_frames", "all_frames")
    )
    assert (len(shown), shown[-1]) == (replay["frames"], replay["until"])
    assert shown[-1][:19] == replay["job"]["ended"][:19] and shown[-1] < recorded[-1]


def test_slurm_accepts_the_topology_of_switches_with_long_names(tmp_path):
    nodes = run("ibwalk", "--demo", "--json").json()["nodes"]
    names = {node["guid"]: "s" * 63 for node in nodes if node["kind"] == "switch"}
    hosts = {"gpu01": "n1", "gpu02": "n2", "store01": "n3"}
    for node in nodes:
        host, _, adapter = node["description"].partition(" ")
        names |= {node["guid"]: f"{hosts[host]} {adapter}"} if host in hosts else {}
    (tmp_path / "names").write_text("".join(f'{guid} "{name}"\n' for guid, name in names.items()))
    export = ("ibwalk", "--demo", "--node-name-map", tmp_path / "names", "--hosts", "n[1-3]", "--format")
    (tmp_path / "tree").write_text(run(*export, "slurm").out)
    written = re.findall(r"^SwitchName=(\S+)", (tmp_path / "tree").read_text(), re.MULTILINE)
    assert len(set(written)) == len(written) >= 3 and max(map(len, written)) <= 64

    script = "scontrol show topology; srun -Q -N2 --switches=1 hostname; grep -i 'error.*switch' $CLUSTER/slurmctld.log"
    shown = run(RIG / "with-slurm", "sh", "-c", script, env={"SLURM_TOPOLOGY": str(tmp_path / "tree")}, timeout=400).out
    assert re.findall(r"^SwitchName=(\S+)", shown, re.MULTILINE) == written
    assert sorted(re.findall(r"^(?!SwitchName).+", shown, re.MULTILINE)) == ["n1", "n2"]

    # Debian's Slurm is older than topology/block, so the blocks are held against the leaves that it has read.
    leaves = re.findall(r"^SwitchName=(\S+) Level=0 \S+ Nodes=(\S+)", shown, re.MULTILINE)
    blocks = run(*export, "slurm-block").out
    assert sorted(re.findall(r"^BlockName=(\S+) Nodes=(\S+)$", blocks, re.MULTILINE)) == sorted(leaves)
    assert blocks.endswith("\nBlockSizes=1\n")


def test_each_host_is_held_to_its_own_rate(case):
    verdict, rung, findings = verdict_of(case("rate_of_one_host"))
    assert (verdict, rung, {host for finding in findings for host in finding["hosts"]}) == ("host", "hosts", {"n2"})
