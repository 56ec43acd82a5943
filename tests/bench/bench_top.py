"""ibtop's sweep beside ibqueryerrors and a bare loop, behind madtap; the size of its recordings."""

import json
import statistics
from collections.abc import Iterator
from datetime import datetime
from itertools import pairwise
from pathlib import Path
from typing import Any

from measure import Cost, Row, alternate, cost, slowdown, speedup
from rig import BUILD, Ibsim, fattree, host_id, ibsim, run

SWEEPS = 3


def frames_of(fabric: Ibsim, count: int) -> list[Any]:
    return [json.loads(line) for line in fabric.run("ibtop", "--json", "-n", count).out.splitlines()]


def steady_sweep(fabric: Ibsim) -> Cost:
    frames = frames_of(fabric, SWEEPS)
    if not all(frame["complete"] and len(frame["ports"]) == 12_000 for frame in frames):
        raise RuntimeError("ibtop did not read every port")
    return Cost(statistics.median(frame["sweep_seconds"] for frame in frames), 0)


def against_peers(fabric: Ibsim, what: str, attributes: list[str], at_least: float | None) -> Iterator[Row]:
    nodes = fabric.run("ibwalk", "--json").json()["nodes"]
    ports = "".join(f"{port['lid']} {port['number']}\n" for node in nodes for port in node["ports"] if port["peer"])

    def bare_loop() -> Cost:
        result = run(BUILD / "tests" / "bare-loop", SWEEPS, *attributes, env=fabric.env, cwd=fabric.folder, stdin=ports)
        if result.code != 0:
            raise RuntimeError(result.err)
        load = fabric.report()
        if load["mads"] != SWEEPS * 12_000 * len(attributes) or load["peak_gmps_per_target"] > 4:
            raise RuntimeError(f"the bare loop did not do a sweep's work within its windows: {load}")
        return Cost(statistics.median(map(float, result.out.split())), 0)

    peer, bare, ours = alternate(
        5, lambda: cost("ibqueryerrors", "--counters", on=fabric, codes=(0, 1)), bare_loop, lambda: steady_sweep(fabric)
    )
    yield speedup(f"{what}, beside `ibqueryerrors --counters`", ours, peer, at_least)
    yield slowdown("beside the bare loop", ours, bare, 1.15)


def sweeps(folder: Path) -> Iterator[Row]:
    with ibsim(fattree(folder, 2000)) as fabric:
        fabric.scenario("additional_counters")
        yield from against_peers(fabric, "a sweep of 12,000 ports with the additional counters", ["1D"], None)
        fabric.scenario()
        yield from against_peers(fabric, "without them", ["1D", "12"], 16)
        peak, at_one = fabric.report()["peak_gmps"], fabric.report()["peak_gmps_per_target"]
        yield Row("GMPs in flight", f"{peak}, {at_one} per device", "at most 128, and 4", peak <= 128 and at_one <= 4)

        fabric.console(*(f"Error {host_id(lid)} 100 18" for lid in range(25, 2000, 50)))
        frames = frames_of(fabric, 10)
        stale = sum(port["stale"] for port in frames[-1]["ports"])
        times = [datetime.fromisoformat(frame["time"]).timestamp() for frame in frames]
        longest = max(after - before for before, after in pairwise(times))
        pace = (times[-1] - times[0]) / (len(times) - 1)
        measured = f"a frame every {pace:.2f} s, at most {longest:.2f} s apart"
        yield Row(f"with {stale} silent hosts", measured, "a frame a second", stale == 40 and pace < 1.05)


def recording(folder: Path) -> Iterator[Row]:
    size = float(run(BUILD / "tests" / "recording-size", folder / "busy.db").out)
    yield Row("a recording of busy ports", f"{size:.1f} bytes a port and frame", "at most 24", size <= 24)


def rows(folder: Path) -> Iterator[Row]:
    yield from sweeps(folder)
    yield from recording(folder)
