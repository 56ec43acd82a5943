"""ibrtt on real verbs: the kernel's Soft-RoCE, in a guest. The cases are in ibrtt-in-guest. None asserts a timing."""

import itertools
import json
import platform
import re
from pathlib import Path

import pytest
from checks import validated
from rig import RIG, Result, run


@pytest.fixture(scope="module")
def case(tmp_path_factory):
    """Gives the result of a case by its name."""
    if platform.machine() != "x86_64":
        pytest.skip("the guest runs this machine's programs, and is an x86-64")
    folder = tmp_path_factory.mktemp("guest")
    script = Path(__file__).with_name("ibrtt-in-guest")
    guest = run(RIG / "rxe-vm", "bash", script, cwd=folder, env={"RXE_VM_TIMEOUT": "840"}, timeout=870)
    assert guest.code == 0, guest.out + guest.err

    def result(name):
        code, out, err = (folder / f"{name}.{part}" for part in ("code", "out", "err"))
        if not code.exists():  # a server that had to be stopped
            return Result(-1, "", err.read_text(), 0)
        return Result(int(code.read_text()), out.read_text(), err.read_text(), 0)

    return result


def document(result, code=0):
    assert result.code == code, result.err
    return validated(result.json())


def test_every_operation_at_every_size(case):
    report = document(case("sweep"))
    sizes = (1, 300, 5000)  # inline, not inline, several packets
    tested = [(each["operation"], each["bytes"]) for each in report["results"]]
    assert tested == list(itertools.product(("send", "write", "read"), sizes))
    for each in report["results"]:
        times = [each["round_trip_ns"][name] for name in ("min", "median", "p99", "p999", "max")]
        assert times == sorted(times) and times[0] > 0
        assert sum(bar["count"] for bar in each["histogram"]) == each["count"]
    streamed = [(each["operation"], each["bytes"]) for each in report["bandwidth"]]
    assert streamed == list(itertools.product(("write", "read"), sizes))
    for each in report["bandwidth"]:
        assert each["bytes_per_second"] == pytest.approx(each["count"] * each["bytes"] / each["seconds"])


def test_it_chooses_by_itself(case):
    report = document(case("sweep"))
    assert (report["gid_type"], report["mtu"], report["inline_bytes"]) == ("RoCE v2", 1024, 220)
    assert [(report[end]["adapter"], report[end]["gid"]) for end in ("local", "peer")] == [("rxe0", "192.0.2.1")] * 2
    assert {report["local"]["cpu"], report["peer"]["cpu"]} == {0, 1}


def test_options_override_its_choice_and_the_text_says_what_is_measured(case):
    result = case("two_devices")
    assert (result.code, result.err) == (0, "")
    assert "To    localhost rxe1:1, GID 1 (192.0.2.2)" in result.out
    assert "RoCE v2, MTU 512, SL 3, traffic class 104, P_Key 0xffff, inline up to 32 bytes" in result.out
    assert "Full round trips" in result.out
    assert re.search(r"^read, 8 bytes\n(.* us .*\n)*.*#{40}", result.out, re.MULTILINE)
    assert re.search(r"^write +65536 .*B/s +[\d.]+%$", result.out, re.MULTILINE)


def test_it_stays_inside_the_cpus_it_was_given_and_warns_of_too_few(case):
    report = document(case("one_cpu"))
    assert (report["local"]["cpu"], report["peer"]["cpu"]) == (1, 1)
    assert report["results"][0]["count"] == 300
    assert "share one CPU" in case("one_cpu").err


def test_a_server_without_a_secret_serves_one_client_and_leaves(case):
    report = document(case("plain_client"))
    assert [(each["operation"], each["count"]) for each in report["results"]] == [
        ("send", 10),
        ("write", 10),
        ("read", 10),
    ]
    assert report["bandwidth"] == []
    assert report["peer"]["adapter"] == "rxe1"  # which has the address that the client called
    assert report["local"]["cpu"] != report["peer"]["cpu"]
    assert case("plain_server").code == 0


def test_a_server_outlives_garbage_silence_strangers_and_a_killed_client(case):
    assert document(case("right_secret"))["complete"]
    log = case("guarded_server").err
    for event in ("the secrets differ", "does not speak ibrtt's protocol", "limit of 4,096", "closed the connection"):
        assert event in log


def test_an_idle_server_leaves_and_has_said_so_before(case):
    result = case("idle_server")
    assert result.code == 0
    assert "leaving after 100 ms without a client" in result.err


def test_results_survive_a_server_that_is_killed_in_mid_run(case):
    report = document(case("server_killed"), code=4)
    assert (report["complete"], report["failure"]["cause"]) == (False, "peer_gone")
    assert [each["count"] for each in report["results"]] == [3]
    assert report["bandwidth"] == []


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("memlock", ["the locked-memory limit is 64 KiB", "limits.conf", "PropagateResourceLimitsExcept=MEMLOCK"]),
        ("no_common_gid", ["no common GID type", "RoCE v2 IPv4", "RoCE v2 link-local IPv6"]),
        ("inline_too_large", ["rxe0 cannot inline 4000 bytes"]),
        ("retries", ["retries exceeded", "rxe1:1 (192.0.2.2)"]),
        ("port_down", ["port not active", "rxe1:1 is down"]),
        ("wrong_secret", ["the secrets differ"]),
        ("other_address", ["Connection refused", "start 'ibrtt serve'"]),
        ("too_large", ["8,192 bytes", "--max-size"]),
        ("out_of_time_server", ["used up its 1 s"]),
        ("out_of_time", ["192.0.2.2"]),
    ],
)
def test_a_failure_is_explained(case, name, words):
    result = case(name)
    assert (result.code, result.out) == (3, "")
    for each in words:
        assert each in result.err


def test_topology_lists_software_devices_too(case):
    adapters = document(case("topology"))["adapters"]
    assert [(each["name"], each["pci_address"]) for each in adapters] == [("rxe0", None), ("rxe1", None)]


def test_matrix_measures_all_pairs_on_every_rail_under_mpirun(case):
    report = document(case("matrix"))
    assert (report["complete"], report["findings"]) == (True, [])
    pairs = [(each["adapter"], *sorted((each["rank"], each["peer"]["rank"]))) for each in report["pairs"]]
    assert sorted(pairs) == [
        (rail, *ranks) for rail in ("rxe0", "rxe1") for ranks in itertools.combinations(range(4), 2)
    ]
    for each in report["pairs"]:
        assert each["peer"]["adapter"] == each["adapter"]
        assert each["round_trip_ns"]["median"] > 0 and each["bytes_per_second"] > 0


def test_a_large_job_is_sampled_across_rails_and_has_one_mark_for_each_rank(case):
    result = case("large_job")
    assert result.code == 0, result.err
    assert result.out.startswith("18 ranks, 2 rails, 36 pairs\n")  # nine for each rail, and for each way across
    assert len(re.findall(r"^ +0  [.+]{10} [.+]{8}  from localhost#0$", result.out, re.MULTILINE)) == 2


def test_matrix_names_a_rank_that_dies_and_the_others_still_report(case):
    report = document(case("rank_killed"), code=1)
    assert [(each["cause"], each["rank"]) for each in report["findings"]] == [("died", 1)]
    assert sorted(sorted((each["rank"], each["peer"]["rank"])) for each in report["pairs"]) == [[0, 2], [0, 3], [2, 3]]
    assert (case("survivor").code, case("survivor").out) == (0, "")


def test_mpirun_lets_the_others_report_when_a_shell_ends_for_the_rank_that_died(case):
    findings = json.JSONDecoder().raw_decode(case("killed_under_mpirun").out)[0]["findings"]
    assert [(each["cause"], each["rank"]) for each in findings] == [("died", 1)]


def test_matrix_blames_the_adapter_that_is_cut_off_and_not_its_partners(case):
    result = case("rank_cut_off")
    assert result.code == 1, result.err
    assert re.search(r"^ +3 +localhost +X +X +X +-$", result.out, re.MULTILINE)
    (finding,) = result.out.split("At fault\n")[1].splitlines()
    assert finding.startswith("  UNREACHABLE  localhost#3 rxe1:1: 3 of 3 pairs failed")


def test_a_failure_names_its_stage_and_both_addresses(case):
    ends = "from localhost rxe0:1 (GID 192.0.2.1) to localhost rxe1:1 (GID 192.0.2.2)"
    assert f"while timing sends of 8 bytes, {ends}: retries exceeded" in case("retries").err
    assert re.search(r"while greeting over TCP, from localhost \(192.0.2.\d\) to 192.0.2.2: ", case("wrong_secret").err)


def test_the_drivers_counters_show_those_retries(case):
    findings = validated(case("driver_counters").json())["findings"]
    assert "rxe0 port 1 has counted req_transport_retries_exceeded" in [each["summary"] for each in findings]


def test_ibdoctor_launch_climbs_to_the_last_rung(case):
    report = document(case("launch"))
    assert (report["verdict"], [rung["state"] for rung in report["launch"]["rungs"]]) == ("clean", ["passed"] * 4)
    assert report["launch"]["rungs"][3]["detail"] == "round trips worked in 2 of 2 pairs, on 2 rails"

    report = document(case("launch_without_memory"), 1)
    assert (report["verdict"], report["launch"]["first_broken"]) == ("host", "verbs")
    assert {host for each in report["findings"] for host in each["hosts"]} == {"small"}
