"""Runs the benchmarks and prints Markdown tables. Each bench_NAME.py beside this file has a `rows(folder)`."""

import importlib
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path


def print_table(name: str) -> bool:
    """Whether every target holds."""
    print(f"\n| {name} | Measured | Target | |\n|---|---|---|---|", flush=True)
    all_hold = True
    with tempfile.TemporaryDirectory() as folder:
        for row in importlib.import_module(f"bench_{name}").rows(Path(folder)):
            print(f"| {row.what} | {row.measured} | {row.target} | {'met' if row.holds else 'MISSED'} |", flush=True)
            all_hold &= row.holds
    return all_hold


def main(wanted: list[str]) -> int:
    known = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))
    if unknown := set(wanted) - set(known):
        print(f"no benchmark {', '.join(sorted(unknown))}; there are: {', '.join(known)}", file=sys.stderr)
        return 2
    print("Delays behind madtap are a model (20 us on the wire, 100 us in a device), not measurements of hardware.")
    sys.stdout.flush()
    verdicts = []
    for name in wanted or known:
        # A child's peak memory starts at its parent's, so no benchmark may inherit that of the one before.
        with ProcessPoolExecutor(1) as pool:
            verdicts.append(pool.submit(print_table, name).result())
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
