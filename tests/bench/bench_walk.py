"""ibwalk --json beside ibnetdiscover, behind madtap."""

from collections.abc import Iterator
from pathlib import Path

from measure import Row, alternate, cost, growth, instructions, speedup
from rig import fattree, host_id, ibsim

WALK = ("ibwalk", "--json")


def against_peers(folder: Path) -> Iterator[Row]:
    with ibsim(fattree(folder, 2000)) as fabric:
        ours, stock, tuned = alternate(
            9,
            lambda: cost(*WALK, on=fabric),
            lambda: cost("ibnetdiscover", on=fabric),
            lambda: cost("ibnetdiscover", "-o", 16, on=fabric),
        )
        stock_mads = fabric.report()["mads"]
        yield speedup("2,000 hosts, beside `ibnetdiscover`", ours, stock, 7)
        yield speedup("beside `ibnetdiscover -o 16`", ours, tuned, 2.5)

        cost(*WALK, on=fabric)
        load = fabric.report()
        yield Row("MADs sent", f"{load['mads']:,} against {stock_mads:,}", "at most 23,000", load["mads"] <= 23_000)
        peak, at_one = load["peak_smps"], load["peak_smps_per_target"]
        yield Row("SMPs in flight", f"{peak}, {at_one} per target", "at most 16, and 2", peak <= 16 and at_one <= 2)

        fabric.console(*(f"Error {host_id(lid)} 100" for lid in range(25, 2000, 50)))
        (silent,) = alternate(3, lambda: cost(*WALK, on=fabric, codes=(4,)))
        longer = silent.seconds - ours.seconds
        yield Row("with 40 silent hosts", f"{longer:.2f} s longer", "less than 3 s", longer < 3)


def at_scale(folder: Path) -> Iterator[Row]:
    """Without a subnet manager, which takes minutes to bring up 16,000 hosts and changes nothing in the walk."""
    with ibsim(fattree(folder, 2000), False) as small, ibsim(fattree(folder, 16000), False) as large:
        few, many = instructions(*WALK, on=small), instructions(*WALK, on=large)
        (scaled,) = alternate(3, lambda: cost(*WALK, on=large))
    yield growth("from 2,000 to 16,000 hosts", few, many, 10, scaled)
    yield Row("its memory", f"{scaled.megabytes:.0f} MB", "under 100 MB", scaled.megabytes < 100)


def rows(folder: Path) -> Iterator[Row]:
    yield from against_peers(folder)
    yield from at_scale(folder)
