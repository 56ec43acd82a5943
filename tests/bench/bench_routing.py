"""The checks of credit loops and balance beside ibdmchk, on the same files of OpenSM, and how they grow."""

import shutil
import signal
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ibdmchk import COMMAND, judge, routed
from measure import Row, alternate, cost, growth, instructions, speedup
from rig import Argument, fattree

SIZES = (2000, 4000)
FILES = COMMAND[2::2]
DOCTOR = ("ibdoctor", "--only", "credit-loop,route-balance", "--from")


def dump_tables(folder: Path, hosts: int) -> Path:
    dumps = folder / str(hosts)
    dumps.mkdir()
    with routed(fattree(folder, hosts), "-R minhop") as fabric:
        if hosts == SIZES[0] and judge(fabric).verdict != "clean":
            raise RuntimeError("ibdmchk does not come to its verdict")
        for name in FILES:
            shutil.copy(fabric.folder / name, dumps)
    return dumps


def rows(folder: Path) -> Iterator[Row]:
    small, large = (dump_tables(folder, hosts) for hosts in SIZES)
    ours = partial(cost, *DOCTOR)
    peer: list[Argument] = [small / word if word in FILES else word for word in COMMAND]
    few, many, theirs = alternate(
        5, partial(ours, small), partial(ours, large), partial(cost, *peer, codes=(0, -signal.SIGSEGV))
    )
    yield speedup(f"loops and balance from the tables of {SIZES[0]:,} hosts, against ibdmchk", few, theirs, 15)

    tables = (large / "opensm.fdbs").stat().st_size / (small / "opensm.fdbs").stat().st_size
    counts = [instructions(*DOCTOR, each) for each in (small, large)]
    yield growth(f"the same, to {SIZES[1]:,} hosts, beside the size of the tables", counts[0], counts[1], tables, many)
