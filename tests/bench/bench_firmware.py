"""ibfw query beside the walk that it rests on, behind madtap; and a plan for a large cluster."""

import json
from collections.abc import Iterator
from pathlib import Path

from firmware import CONNECTX6, QUANTUM, make_image
from measure import Cost, Row, alternate, cost
from rig import fattree, ibsim

ADAPTER = "0x101b 20.39.1002 MT_0000000223"
SWITCHES = "firmware 2001-2280 0xd2f0 27.2012.1010 MT_0000000063"


def queries(folder: Path) -> Iterator[Row]:
    with ibsim(fattree(folder, 2000)) as fabric:
        fabric.scenario(f"firmware 1-2000 {ADAPTER}", SWITCHES)
        query, walk = alternate(
            7, lambda: cost("ibfw", "query", on=fabric), lambda: cost("ibwalk", "--json", on=fabric)
        )
        ratio = query.seconds / walk.seconds
        measured = f"{ratio:.2f} times as long ({query.seconds:.3f} s against {walk.seconds:.3f} s)"
        yield Row("`ibfw query` of 2,280 devices, beside `ibwalk --json`", measured, "at most 1.3", ratio <= 1.3)

        fabric.scenario(*(f"firmware {lid}-{lid + 48} {ADAPTER}" for lid in range(1, 2000, 50)), SWITCHES)
        (ignored,) = alternate(3, lambda: cost("ibfw", "query", on=fabric, codes=(4,)))
        longer = ignored.seconds - query.seconds
        yield Row("with 40 devices that ignore it", f"{longer:.2f} s longer", "less than 3 s", longer < 3)


def plans(folder: Path) -> Iterator[Row]:
    snapshot, plan = folder / "fabric.json", folder / "plan.json"
    cost("ibwalk", "--demo=16000", "--firmware", "--json", out=snapshot)
    images = [make_image(folder / board[3], *board) for board in (CONNECTX6, QUANTUM)]

    def planning() -> Cost:
        return cost("ibfw", "plan", "--from", snapshot, "--json", *images, out=plan)

    (planned,) = alternate(3, planning)
    waves = json.loads(plan.read_text())["waves"]
    switches = sum(len(wave["devices"]) for wave in waves)
    measured = f"{planned.seconds:.2f} s ({switches:,} switches in {len(waves)} waves)"
    yield Row("a plan for 16,000 hosts", measured, "under 5 s", planned.seconds < 5 and switches == 2000)


def rows(folder: Path) -> Iterator[Row]:
    yield from queries(folder)
    yield from plans(folder)
