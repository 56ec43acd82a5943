"""Snapshots and ibdoctor at 40,000 hosts, beside the first release."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from measure import Cost, Row, alternate, cost, speedup
from release import release_tool
from rig import Argument, run

DEMO = "--demo=40000"
ANY_VERDICT = (0, 1)


def beside_release(rounds: int, tool: str, *arguments: Argument) -> list[Cost]:
    return alternate(
        rounds, *(partial(cost, each, *arguments, codes=ANY_VERDICT) for each in (tool, release_tool(tool)))
    )


def snapshot_rows(what: str, *arguments: Argument) -> Iterator[Row]:
    ours, theirs = beside_release(5, "ibwalk", *arguments)
    yield speedup(what, ours, theirs, 2)
    share = ours.megabytes / theirs.megabytes
    measured = f"{share:.2f} of the release's ({ours.megabytes:.0f} MB against {theirs.megabytes:.0f} MB)"
    yield Row("its memory", measured, "at most 0.5", share <= 0.5)


def snapshots(folder: Path, what: str, *options: str) -> Iterator[Row]:
    """In the changed fabric, a tenth of the hosts are renamed."""
    old, new = folder / "old.json", folder / "new.json"
    cost("ibwalk", DEMO, "--json", *options, out=old)
    cost("sed", "s/0 mlx5_0/0 mlx5_1/g", old, out=new)
    yield from snapshot_rows(f"opening {what} ({old.stat().st_size / 1e6:.0f} MB)", "--from", old, "gaps")
    yield from snapshot_rows("with the summary and its checks", "--from", old)
    yield from snapshot_rows("a diff of two", "diff", old, new)


def doctor() -> Iterator[Row]:
    listed = json.loads(run(release_tool("ibdoctor"), "checks", "--json").out)["checks"]
    checks = ",".join(check["check"] for check in listed if check["of"] == "fabric")
    ours, theirs, every_check = alternate(
        3,
        partial(cost, "ibdoctor", DEMO, "--only", checks, codes=ANY_VERDICT),
        partial(cost, release_tool("ibdoctor"), DEMO, codes=ANY_VERDICT),
        partial(cost, "ibdoctor", DEMO, codes=ANY_VERDICT),
    )
    yield speedup(f"`ibdoctor {DEMO}`, the release's checks", ours, theirs, 3)
    yield speedup("with every check of today", every_check, theirs, 1)


def rows(folder: Path) -> Iterator[Row]:
    yield from snapshots(folder, "a snapshot of 40,000 hosts")
    yield from snapshots(folder, "one with counters", "--counters")
    yield from doctor()
