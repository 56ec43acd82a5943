"""ibdoctor host and ibdoctor compare, and the prolog in the docs."""

import json
import re
import shutil
from pathlib import Path

import pytest
from checks import real_file, validated
from rig import BUILD, RIG, ROOT, environment, run
from sysfs import write_host

# These depend on how the tests were started.
NOT_THIS_PROCESS = ("--skip", "locked-memory,cpu-locality")
DOWN = {"mlx5_1/ports/1/state": "1: DOWN", "mlx5_1/ports/1/phys_state": "2: Polling"}


def programs(folder, **scripts):
    """An environment in which these shell scripts come first on the path."""
    folder.mkdir(exist_ok=True)
    for name, script in scripts.items():
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)
    return {"PATH": f"{folder}:{environment()['PATH']}"}


def report(sysfs, env=None):
    result = run("ibdoctor", "host", "--json", "--sysfs", sysfs, *NOT_THIS_PROCESS, env=env)
    assert result.out.count("\n") == 1
    assert result.code == {"clean": 0, "host": 1, "unknown": 4}[result.json()["verdict"]]
    return validated(result.json())


def findings(verdict):
    return [(each["severity"], each["check"], each["name"]) for each in verdict["findings"]]


def lines(*reports, prefix=""):
    """As hosts node01, node02 and so on would print them."""
    return "".join(
        prefix.format(number) + json.dumps(each | {"host": f"node{number:02}"}, separators=(",", ":")) + "\n"
        for number, each in enumerate(reports, 1)
    )


@pytest.fixture(scope="module")
def healthy(tmp_path_factory):
    return report(write_host(tmp_path_factory.mktemp("sys"), adapters=8))


@pytest.mark.parametrize(
    "changes, expected",
    [
        ({}, []),
        (DOWN | {"mlx5_1/ports/1/lid": "0xffff"}, [("note", "host-port", "mlx5_1")]),
        (DOWN, [("warning", "host-port", "mlx5_1")]),
        ({"mlx5_1/ports/1/link_layer": "Ethernet"}, [("note", "host-link-layer", "mlx5_1")]),
        ({"mlx5_1/ports/1/state": "2: INIT", "mlx5_1/ports/1/lid": "0xffff"}, [("error", "host-port", "mlx5_1")]),
        ({"mlx5_0/ports/1/sm_lid": "0x0"}, [("error", "host-lid", "mlx5_0")]),
        ({"mlx5_0/ports/1/rate": "50 Gb/sec (1X HDR)"}, [("warning", "host-rate", "mlx5_0")]),
        ({"mlx5_1/device/current_link_width": "8"}, [("warning", "pcie-link", "mlx5_1")]),
    ],
)
def test_judges_a_host_by_its_sysfs(tmp_path, changes, expected):
    assert findings(report(write_host(tmp_path, changes=changes))) == expected


@pytest.mark.parametrize(
    "name, expected",
    [
        (
            "h100",
            [
                ("warning", "host-flaps", "mlx5_1"),
                ("note", "host-errors", "mlx5_0"),
                ("note", "host-transport", "mlx5_0"),
                ("note", "host-link-layer", "mlx5_bond_0"),
            ],
        ),
        ("node-exporter", []),
        (
            "procfs",
            [
                ("warning", "host-rate", "mlx5_0"),
                *[("note", "host-transport", "mlx5_0")] * 5,
                ("note", "host-link-layer", "hfi1_0"),
            ],
        ),
    ],
)
def test_judges_real_hosts(name, expected):
    assert findings(report(real_file(f"sysfs/{name}"))) == expected


def test_sees_the_limit_of_its_own_process(tmp_path):
    result = run("prlimit", "--memlock=65536", "ibdoctor", "host", "--sysfs", write_host(tmp_path))
    assert "locked memory is limited to 64 KiB [locked-memory]" in result.out


def test_judges_a_real_kernel_as_an_ordinary_user(tmp_path):
    script = """
        judge() { setpriv --reuid=65534 --regid=65534 --clear-groups ./ibdoctor "$@" --json --skip cpu-locality; }
        judge host >healthy
        judge >fabric; echo $? >status
        (ulimit -l 64; judge host >limited)
        mkdir /tmp/none; mount --bind /tmp/none /etc/libibverbs.d; chmod 600 /dev/infiniband/uverbs1
        judge host >broken; true
    """
    shutil.copy(BUILD / "bin" / "ibdoctor", tmp_path)
    tmp_path.chmod(0o755)
    guest = run(RIG / "rxe-vm", "bash", "-c", script, cwd=tmp_path, timeout=330)
    assert guest.code == 0, guest.err
    healthy, fabric, limited, broken = (
        validated(json.loads((tmp_path / name).read_text())) for name in ("healthy", "fabric", "limited", "broken")
    )
    ethernet = ("note", "host-link-layer", "rxe0")
    assert (healthy["verdict"], findings(healthy), healthy["adapters"][0]["firmware"]) == ("clean", [ethernet], None)
    assert (fabric["verdict"], findings(fabric), (tmp_path / "status").read_text()) == ("unknown", [ethernet], "3\n")
    assert findings(limited) == [("error", "locked-memory", None), ethernet]
    assert findings(broken) == [("error", "device-files", "rxe1"), ("error", "verbs-provider", "rxe0"), ethernet]


def test_records_the_versions_on_the_path(tmp_path):
    env = programs(
        tmp_path / "bin",
        ucx_info="echo '# Library version: 1.14.1'; echo '# API headers version: 1.14.0'",
        mpirun="echo 'mpirun (Open MPI) 4.1.5a1'",
        srun="echo 'slurm 23.02.7'",
    )
    found = report(write_host(tmp_path), env)
    assert {"ucx": "1.14.1", "mpi": "Open MPI 4.1.5a1", "scheduler": "Slurm 23.02.7"}.items() <= found[
        "versions"
    ].items()
    assert found["versions"]["kernel"] == run("uname", "-r").out.strip()
    assert re.fullmatch(r"\d+\.\d+.*", found["versions"]["rdma_core"])
    assert [adapter["firmware"] for adapter in found["adapters"]] == ["20.39.1002"] * 2


@pytest.mark.skipif(any(Path("/sys/class/infiniband").glob("*")), reason="this machine has an adapter")
def test_without_access_to_a_fabric_it_judges_the_host_and_is_never_clean():
    result = run("ibdoctor", "--json", "--skip", "host-adapter")
    verdict = validated(result.json())
    assert (result.code, verdict["verdict"]) == (3, "unknown") and "no InfiniBand adapter" in result.err
    assert ("link-errors", "no_access") in [(each["check"], each["cause"]) for each in verdict["skipped"]]
    assert "the host has no RDMA device" in run("ibdoctor").out


@pytest.mark.parametrize("prefix", ["", "node{:02}: ", "[1,{}]<stdout>:"])
def test_compare_names_the_odd_host(healthy, prefix):
    new, old = (healthy | {"versions": healthy["versions"] | {"ucx": ucx}} for ucx in ("1.14", "1.12"))
    assert run("ibdoctor", "compare", stdin=lines(*[new] * 16, prefix=prefix)).code == 0
    result = run("ibdoctor", "compare", "--json", stdin=lines(new, old, *[new] * 14, prefix=prefix))
    (finding,) = validated(result.json())["findings"]
    assert (result.code, finding["summary"]) == (1, "node02 has UCX 1.12, the other 15 have 1.14")


@pytest.mark.parametrize("label", ["", "{:2}: "])
def test_compare_mends_the_lines_that_srun_mixes(tmp_path, label):
    sysfs = [write_host(tmp_path / "a", 8), write_host(tmp_path / "b", 8, {"mlx5_7/fw_ver": "20.31.1014"})]
    outputs = [run("ibdoctor", "host", "--json", "--sysfs", each, *NOT_THIS_PROCESS).out for each in sysfs]
    name = '"host":' + json.dumps(json.loads(outputs[0])["host"])
    # Names of the same length keep the pieces where they are.
    outputs = [
        out.replace(name, f'"host":"{letter * (len(name) - 9)}"', 1) for letter, out in zip("ab", outputs, strict=True)
    ]
    pieces = [(task, out[at : at + 1024]) for at in range(0, 8192, 1024) for task, out in enumerate(outputs)]
    mixed = "".join(f"{label.format(task)}{piece.rstrip(chr(10))}\n" if label else piece for task, piece in pieces)
    verdict = run("ibdoctor", "compare", "--json", stdin=mixed).json()
    assert verdict["complete"] and len(outputs[0]) > 2048
    assert [(each["check"], each["name"][0]) for each in verdict["findings"]] == [("firmware-differs", "b")]


def test_compare_reads_files_and_passes_on_a_fault_once(healthy, tmp_path):
    broken = report(write_host(tmp_path, 8, DOWN))
    for number, line in enumerate(lines(healthy, healthy, broken).splitlines()):
        (tmp_path / f"{number}.json").write_text(json.dumps(json.loads(line), indent=2))
    verdict = run("ibdoctor", "compare", "--json", *tmp_path.glob("*.json")).json()
    assert [each["summary"] for each in verdict["findings"]] == [
        "node03: mlx5_1 port 1 is down, after having been in use"
    ]


def test_compare_is_not_clean_when_a_host_gave_no_report(healthy):
    result = run("ibdoctor", "compare", stdin=lines(healthy, healthy) + "node03: ibdoctor: command not found\n")
    assert result.code == 4 and "line 3 is no report: node03: ibdoctor: command not found" in result.out
    assert run("ibdoctor", "compare").code == 2


@pytest.mark.parametrize(
    "changes, options, drains",
    [({}, "", False), (DOWN, "", False), ({"mlx5_0/ports/1/state": "2: INIT"}, "", True), ({}, "--ignore /", False)],
)
def test_the_prolog_in_the_docs_drains_on_errors_only(tmp_path, changes, options, drains):
    (prolog,) = re.findall(r"```sh\n(.*?)```", (ROOT / "docs" / "failing-job.md").read_text(), re.DOTALL)
    prolog = prolog.replace("ibdoctor host", f"ibdoctor host --sysfs {write_host(tmp_path, 2, changes)} {options}")
    env = programs(tmp_path / "bin", logger="cat")
    result = run("prlimit", "--memlock=65536", "sh", "-c", re.sub("(?m)^PATH=.*", "", prolog), env=env)
    assert (result.code != 0, "not active" in result.out) == (drains, drains)
