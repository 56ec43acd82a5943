"""ibdoctor beside ibqueryerrors, behind madtap. Its times include the second for which it watches."""

import os
from collections.abc import Iterator
from pathlib import Path

from measure import Row, alternate, cost, speedup
from rig import fattree, ibsim
from sysfs import write_host


def against_peer(folder: Path) -> Iterator[Row]:
    with ibsim(fattree(folder, 2000)) as fabric:
        fabric.scenario(
            "firmware 1-2000 0x101b 20.39.1002 MT_0000000223", "firmware 2001-2280 0xd2f0 27.2012.1010 MT_0000000063"
        )
        whole, job, counters, errors = alternate(
            3,
            lambda: cost("ibdoctor", on=fabric),
            lambda: cost("ibdoctor", "--hosts", "node00001,node02000", on=fabric),
            lambda: cost("ibqueryerrors", "--counters", on=fabric),
            lambda: cost("ibqueryerrors", on=fabric),
        )
    yield speedup("every check on 2,000 hosts, beside `ibqueryerrors --counters`", whole, counters, 1)
    yield speedup("two hosts in different pods, beside `ibqueryerrors`", job, errors, 2)


def rows(folder: Path) -> Iterator[Row]:
    yield from against_peer(folder)
    sysfs = write_host(folder / "sys", adapters=8)
    # Only a process that is bound to some CPUs needs hwloc's map, which is the slowest part.
    bound = ("taskset", "-c", min(os.sched_getaffinity(0)))
    (host,) = alternate(9, lambda: cost(*bound, "ibdoctor", "host", "--json", "--sysfs", sysfs, codes=(0, 1)))
    yield Row(
        "`ibdoctor host --json`, 8 adapters, bound to one CPU",
        f"{host.seconds:.3f} s",
        "under 0.2 s",
        host.seconds < 0.2,
    )
