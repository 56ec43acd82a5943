"""ibtop on a terminal, with a stopwatch."""

import fcntl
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
from dataclasses import dataclass
from pathlib import Path

from measure import Row
from rig import Argument, environment


@dataclass(frozen=True)
class Dashboard:
    terminal: int
    pid: int

    def seconds_until(self, mark: bytes, limit: float) -> float:
        """Reads the terminal until the mark comes, or for so long."""
        start, seen = time.perf_counter(), b""
        while mark not in seen:
            if not select.select([self.terminal], [], [], max(0, start + limit - time.perf_counter()))[0]:
                break
            seen = seen[-100:] + os.read(self.terminal, 1 << 16)
        return time.perf_counter() - start

    def idle(self, seconds: float) -> None:
        self.seconds_until(b"never", seconds)

    def megabytes(self) -> tuple[float, float]:
        """Resident now, and at the peak."""
        sizes = dict(re.findall(r"(VmHWM|VmRSS):\s+(\d+)", Path(f"/proc/{self.pid}/status").read_text()))
        return int(sizes["VmRSS"]) * 1024 / 1e6, int(sizes["VmHWM"]) * 1024 / 1e6

    def key_times(self, what: str, presses: int) -> Row:
        """From the key to the text that only its answer has: the tab, drawn as chosen."""
        views = b"Hosts Switches Links Errors Congestion Map Jobs Events Findings".split()
        dice, times = random.Random(1), []
        for press in range(1, presses + 1):
            self.idle(dice.uniform(0.1, 0.2))
            os.write(self.terminal, b"\t")
            times.append(self.seconds_until(b" " + views[press % len(views)] + b" ", 5))
        worst = max(times) * 1000
        measured = f"{statistics.median(times) * 1000:.0f} ms, at worst {worst:.0f} ms"
        return Row(f"{what}, {presses} times", measured, "50 ms", worst <= 50)


@contextmanager
def dashboard(*command: Argument) -> Iterator[Dashboard]:
    """On a terminal of 200 by 60."""
    terminal, far_end = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 60, 200, 0, 0))
    env = environment({"TERM": "xterm-256color", "LC_ALL": "C.UTF-8"})
    with subprocess.Popen(list(map(str, command)), stdin=far_end, stdout=far_end, env=env) as program:
        os.close(far_end)
        try:
            yield Dashboard(terminal, program.pid)
        finally:
            os.close(terminal)
