"""Loading a dump beside a walk, and how loading, diff and the exports grow with the fabric."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from measure import Row, alternate, cost, growth, instructions, speedup
from rig import DATA, Argument, fattree, ibsim

SIZES = (2000, 16000)
MOST_GROWTH = 10  # for eight times the hosts


def jobs(folder: Path, hosts: int) -> dict[str, list[Argument]]:
    """ibwalk's arguments. In the changed fabric a tenth of the hosts are renamed, and one link in ten is slower."""
    dump = fattree(folder, hosts)
    snapshot, plan, changed, bare = (folder / f"{hosts}.{suffix}" for suffix in ("json", "csv", "changed", "bare"))
    cost("ibwalk", "--from", dump, "--json", out=snapshot)
    cost("ibwalk", "--from", dump, "--format", "csv", out=plan)
    changed.write_text(dump.read_text().replace("0 mlx5_0", "0 mlx5_1").replace("5 4xHDR", "5 4xEDR"))
    bare.write_text(re.sub(r"(leaf|spine|core)\d+", "Quantum Mellanox Technologies", changed.read_text()))
    return {
        "load a dump": ["--from", dump],
        "load a snapshot": ["--from", snapshot],
        "--hosts, all of them": ["--from", dump, "--hosts", f"node[00001-{hosts:05}]"],
        "diff": ["diff", dump, changed],
        "diff with a plan": ["diff", plan, changed],
        "the same, with unnamed switches": ["diff", plan, bare],
        **{
            f"--format {name}": ["--from", dump, "--format", name]
            for name in ("csv", "dot", "slurm", "ibnetdiscover", "html")
        },
    }


def rows(folder: Path) -> Iterator[Row]:
    what, dump = "load selene-compute.topo", DATA / "topologies/selene-compute.topo" if DATA else None
    if dump is None:
        what, dump = "load a dump of 4,000 hosts (no FABRIC_INSPECT_DATA)", fattree(folder, 4000)
    with ibsim(fattree(folder, 2000)) as fabric:
        opened = partial(cost, "ibwalk", "--from", dump)
        load, summary, walk = alternate(
            9, partial(opened, "gaps"), opened, partial(cost, "ibwalk", "--json", on=fabric)
        )
    yield speedup(f"{what}, against a walk of 2,000 hosts", load, walk, 5)
    yield speedup("the same, with the summary and its checks", summary, walk, 5)

    small, large = (jobs(folder, hosts) for hosts in SIZES)
    for name in small:
        few, many = (instructions("ibwalk", *each[name], codes=(0, 1)) for each in (small, large))
        (spent,) = alternate(3, partial(cost, "ibwalk", *large[name], codes=(0, 1)))
        yield growth(f"{name}, from 2,000 to 16,000 hosts", few, many, MOST_GROWTH, spent)
