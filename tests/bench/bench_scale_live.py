"""Sweeps and the dashboard on 40,000 simulated hosts, beside the last release and beside what any sweep must cost."""

import re
import statistics
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from dashboard import dashboard
from measure import Cost, Row, alternate, instructions_by_call, slowdown, speedup
from release import release_tool
from rig import BUILD, Argument, environment, run

HOSTS = 40_000
DEMO = f"--demo={HOSTS}"
SWEEP_COST = BUILD / "tests" / "sweep-cost"


def sweep_of(ibtop: Argument, hosts: int) -> Cost:
    """By the tool's own figure, which stands early in each frame."""
    command = [str(ibtop), f"--demo={hosts}", "--json", "-n", "3", "-d", "3"]
    with subprocess.Popen(command, env=environment(), stdout=subprocess.PIPE) as tool:
        assert tool.stdout
        seconds = [float(re.findall(rb'"sweep_seconds": ?([\d.e-]+)', line[:1000])[0]) for line in tool.stdout]
    if tool.returncode != 0:
        raise RuntimeError(f"{command} ended with {tool.returncode}")
    return Cost(statistics.median(seconds), 0)


def ports_of(hosts: int) -> int:
    return 2 * (run("ibwalk", f"--demo={hosts}", "--format", "csv").out.count("\n") - 1)


def sweeps() -> Iterator[Row]:
    old = release_tool("ibtop")
    before, large, small = alternate(
        3, lambda: sweep_of(old, HOSTS), lambda: sweep_of("ibtop", HOSTS), lambda: sweep_of("ibtop", HOSTS // 10)
    )
    yield speedup(f"a sweep of `{DEMO}`, beside the release", large, before, 3)
    each, each_of_small = large.seconds / ports_of(HOSTS) * 1e9, small.seconds / ports_of(HOSTS // 10) * 1e9
    measured = f"{each / each_of_small:.2f} times as much ({each:.0f} ns against {each_of_small:.0f} ns)"
    yield Row("a port's cost, beside that at 4,000 hosts", measured, "at most 1.4", each <= 1.4 * each_of_small)


def by_kind(printed: str) -> dict[str, list[float]]:
    seconds = defaultdict(list)
    for what, figure in map(str.split, printed.splitlines()):
        seconds[what].append(float(figure))
    return seconds


def own_share() -> Iterator[Row]:
    result = run(SWEEP_COST, "ready", HOSTS, timeout=600)
    if result.code != 0:
        raise RuntimeError(result.err)
    sweep, loop = (Cost(statistics.median(by_kind(result.out)[kind]), 0) for kind in ("sweep", "loop"))
    yield slowdown("over ready answers, beside only encoding, copying and decoding", sweep, loop, 3)


def flaps() -> Iterator[Row]:
    """A tenth is less than the machine swings, so work is counted in instructions, and waiting on a simulated clock."""
    steps, printed = instructions_by_call("counted_step", SWEEP_COST, "flapping", HOSTS)
    seconds = by_kind(printed)
    count, flapping = len(printed.splitlines()), len(seconds["flapping"])
    rests, sweeps = steps[::2][-count:], steps[1::2][-count:]
    steady, most = statistics.median(sweeps[:-flapping]), max(sweeps[-flapping:])
    measured = f"{most / steady:.2f} times the instructions ({most / 1e6:,.0f} and {steady / 1e6:,.0f} million)"
    yield Row(
        "the costliest sweep while two links flap, beside a steady one", measured, "at most 1.1", most <= 1.1 * steady
    )
    longest, usual = Cost(max(seconds["flapping"]), 0), Cost(statistics.median(seconds["steady"]), 0)
    yield slowdown("the longest, in the simulated fabric's time", longest, usual, 1.1)
    upkeep = max(rests[-flapping:]) - statistics.median(rests[:-flapping])
    yield Row(
        "a new topology, made between two sweeps", f"{upkeep / steady:.2f} of a sweep's instructions", "none", True
    )


def first_rows(ibtop: Argument) -> Cost:
    with dashboard(ibtop, DEMO) as screen:
        return Cost(screen.seconds_until(b"HISTORY", 120), 0)


def on_screen() -> Iterator[Row]:
    old = release_tool("ibtop")
    before, now = alternate(3, lambda: first_rows(old), lambda: first_rows("ibtop"))
    yield speedup("the dashboard's first rows, beside the release", now, before, 3)
    with dashboard("ibtop", DEMO) as screen:
        screen.seconds_until(b"HISTORY", 120)
        yield screen.key_times("Tab", 180)
        screen.idle(45)
        early, _ = screen.megabytes()
        screen.idle(60)
        late, peak = screen.megabytes()
    measured = f"at most {peak:.0f} MB; {early:.0f} MB after 75 s, {late:.0f} MB a minute later"
    yield Row("its memory", measured, "under 300 MB, flat", peak < 300 and late < early * 1.05)


def rows(_: Path) -> Iterator[Row]:
    yield from sweeps()
    yield from own_share()
    yield from flaps()
    yield from on_screen()
