"""ibmetrics beside ibqueryerrors --counters, behind madtap."""

import re
import statistics
import time
from collections.abc import Iterator
from pathlib import Path

from exporter import Exporter, get, serving
from measure import Cost, Row, alternate, cost, speedup
from rig import fattree, ibsim

FIRMWARE = ("firmware 1-2000 0x101b 20.39.1002 MT_0000000223", "firmware 2001-2280 0xd2f0 27.2012.1010 MT_0000000063")


def scrape_row(exporter: Exporter, encoding: str, once_seconds: float) -> Row:
    times = []
    for _ in range(9):
        start = time.perf_counter()
        _, body = get(exporter.address, "/metrics", {"Accept-Encoding": encoding})
        times.append(time.perf_counter() - start)
    seconds = statistics.median(times)
    measured = f"{seconds / once_seconds:.3f} of the time of `--once` ({seconds:.4f} s for {len(body) / 1e6:.1f} MB)"
    return Row(f"a scrape, {encoding}", measured, "under 0.2", seconds < once_seconds / 5)


def peak_megabytes(exporter: Exporter) -> float:
    status = Path(f"/proc/{exporter.process.pid}/status").read_text()
    return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) * 1024 / 1e6


def rows(folder: Path) -> Iterator[Row]:
    with ibsim(fattree(folder, 2000)) as fabric:

        def once(*scenario: str) -> Cost:
            fabric.scenario(*scenario)
            return cost("ibmetrics", "--once", on=fabric, out=folder / "once.prom")

        ignored, ours, stock = alternate(
            5,
            once,
            lambda: once(*FIRMWARE),
            lambda: cost("ibqueryerrors", "--counters", on=fabric, out=folder / "stock.txt"),
        )
        yield speedup("`--once` on 2,000 hosts, beside `ibqueryerrors --counters`", ours, stock, 4)
        yield speedup("where every device ignores the question for firmware", ignored, stock, 4)
        yield Row("its memory", f"{ours.megabytes:.0f} MB", "under 150 MB", ours.megabytes < 150)

        with serving("-d", 1, on=fabric) as exporter:
            exporter.scrape_until(lambda metrics: metrics.values("exporter_sweeps_total")[0] >= 8)
            peak = peak_megabytes(exporter)
        yield Row("the server's memory after 8 sweeps", f"{peak:.0f} MB", "under 150 MB", peak < 150)
        with serving(on=fabric) as exporter:
            yield scrape_row(exporter, "gzip", ours.seconds)
            yield scrape_row(exporter, "identity", ours.seconds)
