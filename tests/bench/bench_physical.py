"""--physical on 2,000 hosts behind madtap, where a register Get takes 2 ms in a device."""

import statistics
import time
from collections.abc import Iterator
from pathlib import Path

from exporter import Exporter, get, serving
from measure import Row, cost
from rig import Ibsim, fattree, ibsim

FIRMWARE = ("firmware 1-2000 0x101b 20.39.1002 MT_0000000223", "firmware 2001-2280 0xd2f0 27.2012.1010 MT_0000000063")
GET_SECONDS = 2020e-6  # in the device and on the wire
WINDOW = 128


def whole_reading(fabric: Ibsim) -> Iterator[Row]:
    loads = []
    for _ in range(5):
        cost("ibwalk", "nodes", "--physical", on=fabric)
        loads.append(fabric.report())
    seconds = statistics.median(load["vendor_microseconds"] for load in loads) / 1e6
    gets, at_one = loads[0]["register_gets"], loads[0]["most_register_gets_per_target"]
    least = max(gets / WINDOW, at_one) * GET_SECONDS
    measured = f"{seconds / least:.2f} times the least that the windows allow ({seconds:.2f} s for {gets:,} Gets)"
    yield Row("the whole reading of 2,000 hosts", measured, "at most 1.3", seconds <= 1.3 * least)
    repeats = max(load["vendor_repeats"] for load in loads)
    yield Row("requests sent twice", f"{repeats}", "none", repeats == 0)
    peak = max(load["peak_gmps_per_target"] for load in loads)
    yield Row("in flight at a device", f"{peak}", "1", peak == 1)


def sweep_seconds(exporter: Exporter, sweeps: int) -> list[float]:
    times = []
    for _ in range(sweeps):
        time.sleep(5)
        text = get(exporter.address, "/metrics")[1]
        start = text.rindex(b"\ninfiniband_exporter_sweep_duration_seconds ")
        times.append(float(text[start : start + 100].split()[1]))
    return times


def counter_sweeps(fabric: Ibsim) -> Iterator[Row]:
    options = ("-d", 5, "--counters", "data")
    with serving(*options, on=fabric) as exporter:
        plain = sweep_seconds(exporter, 8)
    with serving(*options, "--physical", on=fabric) as exporter:
        # After the first reading, no device is asked for half a period.
        time.sleep(155)
        physical = sweep_seconds(exporter, 16)
    with serving(*options, on=fabric) as exporter:
        plain += sweep_seconds(exporter, 8)
    ours, base = statistics.median(physical), statistics.median(plain)
    measured = f"{ours / base:.2f} times as long ({ours:.3f} s against {base:.3f} s)"
    yield Row("a monitor's counter sweep, with it", measured, "at most 1.1", ours <= 1.1 * base)


def rows(folder: Path) -> Iterator[Row]:
    with ibsim(fattree(folder, 2000)) as fabric:
        nodes = fabric.run("ibwalk", "--json").json()["nodes"]
        down = [f"down {port['lid']} {port['number']}" for node in nodes for port in node["ports"] if not port["peer"]]
        fabric.scenario(*FIRMWARE, "register_us 2000", *down)
        yield from whole_reading(fabric)
        yield from counter_sweeps(fabric)
