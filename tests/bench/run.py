"""Runs the benchmarks and prints Markdown tables. Each bench_NAME.py beside this file has a `rows(folder)`."""

import importlib
import sys
import tempfile
from pathlib import Path


def main(wanted: list[str]) -> int:
    known = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))
    if unknown := set(wanted) - set(known):
        print(f"no benchmark {', '.join(sorted(unknown))}; there are: {', '.join(known)}", file=sys.stderr)
        return 2
    print("Delays behind madtap are a model (20 us on the wire, 100 us in a device), not measurements of hardware.")
    all_hold = True
    for name in wanted or known:
        print(f"\n| {name} | Measured | Target | |\n|---|---|---|---|", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            for row in importlib.import_module(f"bench_{name}").rows(Path(folder)):
                print(
                    f"| {row.what} | {row.measured} | {row.target} | {'met' if row.holds else 'MISSED'} |", flush=True
                )
                all_hold &= row.holds
    return 0 if all_hold else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
