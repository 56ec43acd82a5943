"""A running ibmetrics on loopback, and a reader of what it serves."""

import http.client
import re
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from rig import Argument, Ibsim, environment

Found = TypeVar("Found")
Labels = dict[str, str]


def eventually(probe: Callable[[], Found | None], seconds: float = 30) -> Found:
    """The first result that is true."""
    deadline = time.monotonic() + seconds
    while not (found := probe()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"{probe} stayed false")
        time.sleep(0.05)
    return found


class Metrics:
    """The text format, with names less their "infiniband_". A label set that appears twice is an error."""

    def __init__(self, text: str) -> None:
        self.families: dict[str, list[tuple[Labels, float]]] = {}
        lines = [line.rpartition(" ") for line in text.split("\n")[:-1] if not line.startswith("#")]
        if len({series for series, _, _ in lines}) != len(lines):
            raise ValueError("a series appears twice")
        for series, _, value in lines:
            name, _, spelt = series.removeprefix("infiniband_").partition("{")
            pairs = re.findall(r'(\w+)="((?:[^"\\]|\\.)*)"', spelt)
            labels = {label: re.sub(r'\\([\\"])', r"\1", escaped) for label, escaped in pairs}
            self.families.setdefault(name, []).append((labels, float(value)))

    def select(self, name: str, /, **wanted: str) -> list[tuple[Labels, float]]:
        return [series for series in self.families.get(name, []) if wanted.items() <= series[0].items()]

    def values(self, name: str, /, **wanted: str) -> list[float]:
        return [value for _, value in self.select(name, **wanted)]

    def labels(self, name: str, /, **wanted: str) -> list[Labels]:
        return [labels for labels, _ in self.select(name, **wanted)]


def get(address: str, path: str, headers: Labels | None = None) -> tuple[int, bytes]:
    with closing(http.client.HTTPConnection(address, timeout=60)) as connection:
        connection.request("GET", path, headers=headers or {})
        reply = connection.getresponse()
        return reply.status, reply.read()


@dataclass
class Exporter:
    process: subprocess.Popen[bytes]
    address: str
    log: Path

    def scrape(self) -> Metrics:
        return Metrics(get(self.address, "/metrics")[1].decode())

    def scrape_until(self, holds: Callable[[Metrics], object]) -> Metrics:
        return eventually(lambda: metrics if holds(metrics := self.scrape()) else None)

    def stop(self) -> int:
        self.process.terminate()
        return self.process.wait(30)


@contextmanager
def serving(*arguments: Argument, on: Ibsim | None = None) -> Iterator[Exporter]:
    """From the end of its first sweep."""
    command = ["ibmetrics", "--listen", "127.0.0.1:0", *map(str, arguments)]
    env, cwd = environment(on.env if on else None), on.folder if on else None
    with tempfile.NamedTemporaryFile() as file, subprocess.Popen(command, env=env, cwd=cwd, stderr=file) as process:
        log = Path(file.name)

        def find_address() -> re.Match[str] | None:
            if process.poll() is not None:
                raise RuntimeError(log.read_text())
            return re.search(r"http://(\S+)/metrics", log.read_text())

        try:
            address = eventually(find_address)[1]
            eventually(lambda: get(address, "/healthz")[0] == 200)
            yield Exporter(process, address, log)
        finally:
            process.terminate()
