"""ibtop beside ibqueryerrors, behind madtap; its dashboard on 16,000 hosts; the size of its recordings."""

import fcntl
import json
import os
import pty
import random
import re
import select
import statistics
import struct
import subprocess
import termios
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from itertools import pairwise
from pathlib import Path
from typing import Any

from measure import Cost, Row, alternate, cost, speedup
from rig import BUILD, Argument, Ibsim, environment, fattree, host_id, ibsim, run


def frames_of(fabric: Ibsim, count: int) -> list[Any]:
    return [json.loads(line) for line in fabric.run("ibtop", "--json", "-n", count).out.splitlines()]


def steady_sweep(fabric: Ibsim) -> Cost:
    frames = frames_of(fabric, 3)
    if not all(frame["complete"] and len(frame["ports"]) == 12_000 for frame in frames):
        raise RuntimeError("ibtop did not read every port")
    return Cost(statistics.median(frame["sweep_seconds"] for frame in frames), 0)


def sweeps(folder: Path) -> Iterator[Row]:
    with ibsim(fattree(folder, 2000)) as fabric:
        peer, ours = alternate(
            7, lambda: cost("ibqueryerrors", "--counters", on=fabric, codes=(0, 1)), lambda: steady_sweep(fabric)
        )
        yield speedup("a sweep of 12,000 ports, beside `ibqueryerrors --counters`", ours, peer, 16)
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


@contextmanager
def dashboard(*options: Argument) -> Iterator[tuple[int, int]]:
    """Its terminal of 200 by 60, and its process."""
    terminal, far_end = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 60, 200, 0, 0))
    env = environment({"TERM": "xterm-256color", "LC_ALL": "C.UTF-8"})
    with subprocess.Popen(["ibtop", *map(str, options)], stdin=far_end, stdout=far_end, env=env) as program:
        os.close(far_end)
        try:
            yield terminal, program.pid
        finally:
            os.close(terminal)


def seconds_until(terminal: int, mark: bytes, limit: float) -> float:
    """Reads the terminal until the mark comes, or for so long."""
    start, seen = time.perf_counter(), b""
    while mark not in seen and select.select([terminal], [], [], max(0, start + limit - time.perf_counter()))[0]:
        seen = seen[-100:] + os.read(terminal, 1 << 16)
    return time.perf_counter() - start


def key_times() -> Iterator[Row]:
    """From the key to the text that only its answer has: the tab, drawn as chosen."""
    views = [b"Hosts", b"Switches", b"Links", b"Errors", b"Congestion", b"Map", b"Jobs", b"Events"]
    dice = random.Random(1)
    with dashboard("--demo=16000") as (terminal, _):
        seconds_until(terminal, b"Hosts", 60)
        times = []
        for press in range(1, 121):
            seconds_until(terminal, b"never", dice.uniform(0.1, 0.2))
            os.write(terminal, b"\t")
            times.append(seconds_until(terminal, b" " + views[press % len(views)] + b" ", 5))
    worst = max(times) * 1000
    measured = f"{statistics.median(times) * 1000:.0f} ms, at worst {worst:.0f} ms"
    yield Row("Tab on `--demo=16000`, 120 times", measured, "50 ms", worst <= 50)


def memory() -> Iterator[Row]:
    readings, peak = [], 0.0
    with dashboard("--demo=16000", "-d", 0.01, "-n", 1000) as (terminal, pid):
        try:
            while True:
                seconds_until(terminal, b"never", 1)
                sizes = dict(re.findall(r"(VmHWM|VmRSS):\s+(\d+)", Path(f"/proc/{pid}/status").read_text()))
                readings.append(int(sizes["VmRSS"]) * 1024 / 1e6)
                peak = int(sizes["VmHWM"]) * 1024 / 1e6
        except (OSError, KeyError):
            pass  # It has ended.
    fifth = len(readings) // 5
    early, late = statistics.median(readings[fifth : 2 * fifth]), statistics.median(readings[-fifth:])
    measured = f"at most {peak:.0f} MB; {early:.0f} MB around frame 300, {late:.0f} MB around frame 900"
    yield Row("its memory over 1,000 frames", measured, "under 300 MB, flat", peak < 300 and late < early * 1.05)


def recording(folder: Path) -> Iterator[Row]:
    size = float(run(BUILD / "tests" / "recording-size", folder / "busy.db").out)
    yield Row("a recording of busy ports", f"{size:.1f} bytes a port and frame", "at most 24", size <= 24)


def rows(folder: Path) -> Iterator[Row]:
    yield from sweeps(folder)
    yield from key_times()
    yield from memory()
    yield from recording(folder)
