"""Timing whole processes side by side, and the rows of the report."""

import os
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from rig import Argument, Ibsim, environment


@dataclass(frozen=True)
class Row:
    """One figure beside its target."""

    what: str
    measured: str
    target: str
    holds: bool


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float  # peak resident memory


def cost(*command: Argument, on: Ibsim | None = None, codes: tuple[int, ...] = (0,), out: Path | None = None) -> Cost:
    """Runs a program once. An exit code that is not in `codes` is an error: a failure is often fast."""
    env, cwd = environment(on.env if on else None), on.folder if on else None
    with open(out or os.devnull, "wb") as sink:
        start = time.perf_counter()
        child = subprocess.Popen(list(map(str, command)), env=env, cwd=cwd, stdout=sink, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode not in codes:
        raise RuntimeError(f"{command} ended with {child.returncode}")
    return Cost(seconds, usage.ru_maxrss * 1024 / 1e6)


def instructions(*command: Argument, on: Ibsim | None = None, codes: tuple[int, ...] = (0,)) -> int:
    """Of all the program's threads, outside the kernel. Valgrind counts them, since most virtual machines cannot."""
    with tempfile.NamedTemporaryFile("r") as counts:
        counter = ("valgrind", "--tool=cachegrind", "--cache-sim=no", f"--cachegrind-out-file={counts.name}")
        cost(*counter, *command, on=on, codes=codes)
        return int(counts.read().rpartition("summary:")[2])


def instructions_by_call(function: str, *command: Argument) -> tuple[list[int], str]:
    """Those of each call of a function in one run, and what the program printed."""
    with tempfile.TemporaryDirectory() as folder:
        counts, printed = Path(folder, "counts"), Path(folder, "printed")
        counter = ("valgrind", "--tool=callgrind", f"--callgrind-out-file={counts}", "--combine-dumps=yes")
        calls = ("--collect-atstart=no", f"--toggle-collect={function}", f"--dump-after={function}")
        cost(*counter, *calls, *command, out=printed)
        *totals, _at_exit = re.findall(r"^totals: (\d+)", counts.read_text(), re.MULTILINE)
        return list(map(int, totals)), printed.read_text()


def alternate(rounds: int, *contenders: Callable[[], Cost]) -> list[Cost]:
    """Runs the contenders in turn, so that they share the machine's moods. Gives median time and peak memory."""
    runs = [[contender() for contender in contenders] for _ in range(rounds)]
    return [
        Cost(statistics.median(each.seconds for each in column), max(each.megabytes for each in column))
        for column in zip(*runs, strict=True)
    ]


def growth(what: str, few: int, many: int, at_most: float, large: Cost) -> Row:
    """By instructions, which are the same in every run. `large` is the cost of the larger job."""
    measured = (
        f"{many / few:.1f} times the instructions ({few / 1e6:,.0f} and {many / 1e6:,.0f} million; "
        f"{large.seconds:.3f} s and {large.megabytes:.0f} MB)"
    )
    return Row(what, measured, f"at most {at_most:.3g}", many <= at_most * few)


def speedup(what: str, ours: Cost, peer: Cost, at_least: float | None) -> Row:
    ratio = peer.seconds / ours.seconds
    measured = f"{ratio:.1f} times as fast ({ours.seconds:.3f} s against {peer.seconds:.3f} s)"
    return Row(what, measured, f"at least {at_least:g}" if at_least else "none", ratio >= (at_least or 0))


def slowdown(what: str, ours: Cost, base: Cost, at_most: float) -> Row:
    ratio = ours.seconds / base.seconds
    measured = f"{ratio:.2f} times as long ({ours.seconds:.3f} s against {base.seconds:.3f} s)"
    return Row(what, measured, f"at most {at_most:g}", ratio <= at_most)
