"""ibrtt beside perftest, on Soft-RoCE in a guest. The times are those of emulation: only the ratios mean anything."""

import json
import statistics
from collections.abc import Callable, Iterator
from pathlib import Path

from measure import Row
from rig import RIG, run

ROUNDS = 21

Best = Callable[[list[float]], float]


def perftest_figure(path: Path, column: int) -> float:
    """From the row below the headings."""
    return float(path.read_text().split("#bytes")[1].splitlines()[1].split()[column])


def compare(ours: list[float], theirs: list[float], peer: str, unit: str, best: Best) -> tuple[float, str]:
    """The ratio of the medians. The best runs are shown too: on a shared machine, they are the undisturbed ones."""
    our_median, their_median = statistics.median(ours), statistics.median(theirs)
    ratio = our_median / their_median
    medians = f"{our_median:.1f} against {their_median:.1f} {unit}"
    return ratio, f"{ratio:.2f} times {peer}'s ({medians}; best runs {best(ours):.1f} against {best(theirs):.1f})"


def round_trip_row(folder: Path, test: str, operation: str, what: str) -> Row:
    ours = [
        json.loads(path.read_text())["results"][0]["round_trip_ns"]["median"] / 1000
        for path in folder.glob(f"{test}.*.ours")
    ]
    halves = 1 if operation == "read" else 2  # perftest halves its sends and writes
    theirs = [halves * perftest_figure(path, 4) for path in folder.glob(f"{test}.*.theirs")]
    ratio, measured = compare(ours, theirs, f"ib_{operation}_lat", "us", min)
    return Row(what, measured, "at most 1.1", ratio <= 1.1)


def bandwidth_row(folder: Path) -> Row:
    ours = [
        json.loads(path.read_text())["bandwidth"][0]["bytes_per_second"] / 1e6
        for path in folder.glob("bandwidth.*.ours")
    ]
    # perftest's MB has 2^20 bytes.
    theirs = [perftest_figure(path, 3) * 2**20 / 1e6 for path in folder.glob("bandwidth.*.theirs")]
    ratio, measured = compare(ours, theirs, "ib_write_bw", "MB/s", max)
    return Row("bandwidth of 64 KiB writes", measured, "at least 0.9", ratio >= 0.9)


def run_in_guest(folder: Path, rounds: int, *tests: str) -> None:
    script = Path(__file__).with_name("rtt-in-guest")
    guest = run(
        RIG / "rxe-vm", "bash", script, rounds, *tests, cwd=folder, env={"RXE_VM_TIMEOUT": "1500"}, timeout=1600
    )
    if guest.code != 0:
        raise RuntimeError(f"the guest ended with {guest.code}: {guest.err}")


def rows(folder: Path) -> Iterator[Row]:
    operations = ("send", "write", "read")
    run_in_guest(folder, ROUNDS, *operations, "bandwidth")
    for operation in operations:
        yield round_trip_row(folder, operation, operation, f"median round trip of an 8-byte {operation}")
    yield bandwidth_row(folder)
    run_in_guest(folder, 5, "together")
    yield round_trip_row(folder, "together", "read", "reads again, both programs at once")
