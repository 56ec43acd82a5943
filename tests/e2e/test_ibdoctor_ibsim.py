"""ibdoctor and ibwalk path on ibsim with OpenSM, beside infiniband-diags."""

import random
import re
import subprocess
import time

import pytest
from checks import real_file, validated
from rig import environment, fattree, host_id, ibsim, run, switch_id

# Sixteen hosts, four to a leaf. Ports 5 and 7 of a leaf lead to spine0001, ports 6 and 8 to spine0002.
LEAF1, LEAF2, LEAF4, SPINE1 = 17, 18, 20, 21
FIRMWARE = ("firmware 1-16 0x101b 20.39.1002 MT_0000000223", "firmware 17-22 0xd2f0 27.2012.1010 MT_0000000063")


@pytest.fixture
def tree(tmp_path):
    return fattree(tmp_path, 16, 8)


def findings(fabric, *options):
    """Each error and warning as a line."""
    watch = () if "--since" in options else ("--watch", 0.05)
    result = fabric.run("ibdoctor", "--json", "-t", 100, *watch, *options)
    verdict = validated(result.json())
    assert fabric.report()["sets"] == 0
    lines = [f"{f['severity']} {f['check']}: {f['summary']}" for f in verdict["findings"] if f["severity"] != "note"]
    assert (result.code, verdict["verdict"]) == ((1, "fabric") if lines else (0, "clean"))
    return lines


def snapshot(fabric):
    path = fabric.folder / "snapshot.json"
    path.write_text(fabric.run("ibwalk", "--json", "--all").out)
    return path


def set_counter(lid, port, counter, value):
    return f"PerformanceSet {switch_id(lid)}[{port}] PortCounters.{counter}={value}"


def stock_route(fabric, source, target):
    """From ibtracert: the ports by which each link is left and entered."""
    text = fabric.run("ibtracert", source, target).out
    return [(int(out), name, int(into)) for out, into, name in re.findall(r'\[(\d+)\] -> .*\}\[(\d+)\].*"(.*)"', text)]


def our_route(result):
    route = validated(result.json())
    assert (result.code, route["complete"]) == (0, True)
    return [(hop["port"], hop["peer"]["name"], hop["peer"]["port"]) for hop in route["hops"]]


@pytest.mark.parametrize("cluster", ["three levels", "cluster-144"])
def test_path_agrees_with_ibtracert(tmp_path, cluster):
    with ibsim(real_file(f"topologies/{cluster}.topo") if "-" in cluster else fattree(tmp_path, 100, 8)) as fabric:
        saved = snapshot(fabric)
        lids = sorted(
            {port["lid"] for node in fabric.run("ibwalk", "--json").json()["nodes"] for port in node["ports"]} - {None}
        )
        chance = random.Random(1)
        for source, target in (chance.sample(lids, 2) for _ in range(12)):
            expected = stock_route(fabric, source, target)
            assert our_route(fabric.run("ibwalk", "--json", "path", source, target)) == expected != []
            assert fabric.report()["table_blocks"] <= len(expected)
            assert our_route(run("ibwalk", "--json", "--from", saved, "path", source, target)) == expected


def test_path_shows_rates_errors_and_other_ways(tree):
    with ibsim(tree) as fabric:
        fabric.console(set_counter(LEAF4, 4, "SymbolErrorCounter", 65535))
        far = fabric.run("ibwalk", "path", "node00001", "node00016").out
        near = fabric.run("ibwalk", "path", "node00001", "node00002").out
    assert re.search(r"leaf0004 +4 +node00016 mlx5_0 +1 +4xHDR +sender: SymbolErrorCounter 65,535 \(stuck at", far)
    assert "Adaptive routing" in far and "3 from leaf0001" in far
    assert "2 links" in near and "Adaptive routing" not in near


def test_a_healthy_fabric_has_no_finding_and_runs_every_check(tree):
    with ibsim(tree) as fabric:
        fabric.scenario(*FIRMWARE)
        verdict = fabric.run("ibdoctor", "--json", "--watch", 0.05, "--hosts", "node[00001-00016]").json()
        skipped = {each["check"] for each in verdict["skipped"] if "--physical" not in each["detail"]}
        assert (verdict["verdict"], verdict["findings"]) == ("clean", [])
        # Two judge only a whole fabric, and ibsim ignores the question about adaptive routing.
        assert skipped == {"credit-loop", "multicast-broken", "route-balance", "adaptive-routing"}
        assert findings(fabric) == []
        fabric.scenario(*FIRMWARE, "firmware 7-7 0x101b 20.31.1014 MT_0000000223")
        assert findings(fabric) == ["warning firmware-mixed: node00007 mlx5_0 runs firmware 20.31.1014, not 20.39.1002"]


def test_a_degraded_link_spoils_only_the_verdicts_of_its_users(tree):
    tree.write_text(re.sub(r'(lid 6 lmc 0 .*|"node00006 mlx5_0" lid 6 )4xHDR', r"\g<1>1xHDR", tree.read_text()))
    with ibsim(tree) as fabric:
        fabric.scenario("enabled 0x03 0x07")
        found = ["error link-degraded: leaf0002 port 2 <-> node00006 mlx5_0 port 1 runs at 1xHDR, not 4xHDR"]
        assert findings(fabric) == findings(fabric, "--hosts", "node00001,0x6") == found
        assert findings(fabric, "--hosts", "node00001,node00005") == []
        assert findings(fabric, "--hosts", "node00001,node00099") == [
            "error host-missing: node00099 is not on the fabric"
        ]


def test_rising_errors_count_by_the_route_that_they_are_on(tree):
    with ibsim(tree) as fabric:
        before = snapshot(fabric)
        there, back = stock_route(fabric, 1, 16), stock_route(fabric, 16, 1)
        used = there[1][0]
        unused = min({5, 6, 7, 8} - {used, back[-2][2]})
        fabric.console(*(set_counter(LEAF1, port, "SymbolErrorCounter", 5000) for port in (used, unused)))
        on_route, beside = findings(fabric, "--since", before, "--hosts", "node00001,node00016")
        assert on_route.startswith(f"error link-errors: leaf0001 port {used} <-> ")
        assert beside.startswith(f"warning link-errors: leaf0001 port {unused} <-> ")
        assert findings(fabric, "--since", before, "--hosts", "node00005,node00016") == []


def test_a_link_that_flaps_while_it_is_watched(tree):
    with ibsim(tree) as fabric:
        command = ["ibdoctor", "--watch", "0.5"]
        with subprocess.Popen(
            command, env=environment(fabric.env), cwd=fabric.folder, stdout=subprocess.PIPE
        ) as doctor:
            falls = 0
            while doctor.poll() is None:
                falls += 1
                fabric.console(set_counter(LEAF2, 3, "LinkDownedCounter", falls))
                time.sleep(0.1)
            text = doctor.communicate()[0].decode()
    assert re.match(
        r"Faults in the fabric: 1 \w+ .*\n\n\w+ +leaf0002 port 3 <-> node00007 mlx5_0 port 1 went down", text
    )


def test_a_lost_uplink_is_one_finding_with_its_last_peer(tree):
    with ibsim(tree) as fabric:
        before = snapshot(fabric)
        fabric.console(f"Unlink {switch_id(LEAF2)}[5]")
        deadline = time.monotonic() + 30
        while findings(fabric, "--only", "route-broken") and time.monotonic() < deadline:
            pass  # OpenSM is still rerouting
        assert findings(fabric, "--since", before) == [
            "warning link-down: leaf0002 port 5 is down (last known peer: spine0001 port 3)"
        ]
        assert findings(fabric) == [
            "warning uplinks-uneven: leaf0002 has 3 uplinks of 4: a cable is missing to spine0001"
        ]


@pytest.mark.parametrize(
    "fault, finding",
    [
        (f"Error {host_id(6)} 100", "error node-silent: the node behind leaf0002 port 2 does not answer"),
        (f"Error {switch_id(LEAF4)} 100", "error node-silent: 4 links lead down to a switch .*: spine.0001-0002."),
        (f"Baselid {host_id(5)}[1] 9", "error duplicate-lid: .*node00005.*node00009"),
        (f"Baselid {host_id(5)}[1] 40", "error route-broken: node00005 mlx5_0 port 1 .LID 40. is missing from"),
        (f"Guid {host_id(5)} 0xb8599f0300000090", "error duplicate-guid: .*0xb8599f0300000090"),
    ],
)
def test_a_planted_fault_is_the_only_finding(tree, fault, finding):
    with ibsim(tree) as fabric:
        fabric.console(fault)
        (found,) = findings(fabric)
    assert re.match(finding, found)


def test_two_hosts_under_one_name(tree):
    tree.write_text(tree.read_text().replace("node00009", "node00003"))
    with ibsim(tree) as fabric:
        (found,) = findings(fabric)
    assert found.startswith("warning duplicate-description") and "node00003" in found


def test_no_subnet_manager_is_one_finding(tree):
    with ibsim(tree, subnet_manager=False) as fabric:
        assert findings(fabric) == ["error subnet-manager: the subnet has no master subnet manager"]
        assert fabric.run("ibwalk", "path", "node00001", "node00016").code == 1


def test_limited_members_cannot_talk_to_each_other(tree, tmp_path):
    conf = tmp_path / "partitions.conf"
    tenant = ", ".join(f"{0xB8599F0300000001 + 16 * lid:#x}=full" for lid in range(1, 9))
    other = ", ".join(f"{0xB8599F0300000001 + 16 * lid:#x}=full" for lid in range(9, 17))
    conf.write_text(f"Default=0x7fff: ALL=limited, SELF=full;\na=0x1: {tenant};\nb=0x2: {other};\n")
    with ibsim(tree, env={"OPENSM_ARGS": f"-P {conf}"}) as fabric:
        assert findings(fabric) == findings(fabric, "--hosts", "node00002,node00008") == []
        (found,) = findings(fabric, "--hosts", "node00002,node00003,node00009")
    assert found.startswith("error partition-mismatch") and "node00009" in found
