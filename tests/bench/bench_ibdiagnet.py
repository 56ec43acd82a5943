"""Loading a large db_csv, most of which is sections that are not used, beside loading a dump."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import TextIO

from measure import Row, alternate, cost
from rig import RIG, fattree, run

HOSTS = 16_000
UNUSED_BYTES = 10**9
MOST_MEGABYTES = 300
PLACE = "NodeGUID,PortGUID,PortNumber"


def write_section(file: TextIO, name: str, heading: str, lines: Iterable[str]) -> None:
    file.write(f"START_{name}\n{heading}\n")
    file.writelines(f"{line}\n" for line in lines)
    file.write(f"END_{name}\n\n")


def links_in(dump: Path) -> Iterator[tuple[str, int, str, int]]:
    """From both ends. It reads line by line, since the tools' peak memory starts at that of this process."""
    guid = ""
    with dump.open() as lines:
        for line in lines:
            if node := re.match(r'\w+\s+\d+ "[SH]-(\w+)"', line):
                guid = "0x" + node[1]
            elif link := re.match(r'\[(\d+)\].*?"[SH]-(\w+)"\[(\d+)\]', line):
                yield guid, int(link[1]), "0x" + link[2], int(link[3])


def write_database(path: Path, dump: Path, sample: str, unused_bytes: int) -> None:
    """The dump's fabric, in which every port and node has the values of the last in the sample."""
    nodes = re.findall(r'^(\w+)\s+(\d+) "[SH]-(\w+)"\s+# "(.*)"', dump.read_text(), re.MULTILINE)
    lids = {f"0x{guid}": lid for lid, (_, _, guid, _) in enumerate(nodes, 1)}

    def like_sample(name: str, changes: Iterable[dict[str, object]]) -> None:
        heading, *lines = sample.split(f"START_{name}\n")[1].split(f"\nEND_{name}")[0].splitlines()
        row: dict[str, object] = dict(zip(heading.split(","), lines[-1].split(","), strict=True))
        write_section(file, name, heading, (",".join(map(str, (row | change).values())) for change in changes))

    def places(keys: str = PLACE) -> Iterator[dict[str, object]]:
        return (dict(zip(keys.split(","), (guid, guid, port), strict=True)) for guid, port, _, _ in links_in(dump))

    with path.open("w") as file:
        like_sample("RUN_INFO", [{}])
        described = (f'"{name}",{ports},{1 + (kind == "Switch")},0x{guid}' for kind, ports, guid, name in nodes)
        write_section(file, "NODES", "NodeDesc,NumPorts,NodeType,NodeGUID", described)
        inner = [(f"0x{guid}", 0) for kind, _, guid, _ in nodes if kind == "Switch"]
        ports = [*inner, *(link[:2] for link in links_in(dump))]
        like_sample("PORTS", ({"NodeGuid": g, "PortGuid": g, "PortNum": n, "LID": lids[g]} for g, n in ports))
        once = (",".join(map(str, link)) for link in links_in(dump) if link[:2] < link[2:])
        write_section(file, "LINKS", "NodeGuid1,PortNum1,NodeGuid2,PortNum2", once)
        like_sample("PORT_HIERARCHY_INFO", places("NodeGUID,PortGUID,PortNum"))
        for name in ("PM_PORT_SAMPLES_CONTROL", "PM_INFO", "PM_DELTA"):
            like_sample(name, places())
        for name in ("NODES_INFO", "TEMP_SENSING", "PKEY"):
            like_sample(name, ({"NodeGUID": guid} for guid in lids))
        lane = "0x0002c90300a00010,0x0002c90300a00010,1,3" + ",1234" * 12
        for number in range(10):
            write_section(file, f"UNUSED_{number}", PLACE, [lane] * (unused_bytes // 10 // (len(lane) + 1)))


def rows(folder: Path) -> Iterator[Row]:
    dump, large, used = fattree(folder, HOSTS), folder / "large.db_csv", folder / "used.db_csv"
    run(RIG / "make-ibdiagnet", folder)
    sample = (folder / "ibdiagnet2.db_csv").read_text()
    write_database(large, dump, sample, UNUSED_BYTES)
    write_database(used, dump, sample, 0)

    paths = (dump, large, used)
    costs = alternate(5, *(partial(cost, "ibwalk", "--from", path, "gaps") for path in paths))
    dumped, *speeds = (path.stat().st_size / 1e6 / each.seconds for path, each in zip(paths, costs, strict=True))
    names = (f"load a db_csv of {HOSTS:,} hosts, with 1 GB of unused sections", "the same, without those")
    for what, speed, each in zip(names, speeds, costs[1:], strict=True):
        measured = f"{speed / dumped:.1f} times as fast ({each.seconds:.2f} s; {speed:.0f} against {dumped:.0f} MB/s)"
        yield Row(f"{what}, byte for byte against a dump", measured, "at least 1", speed >= dumped)
    peak = costs[1].megabytes
    yield Row("peak memory, with those sections", f"{peak:.0f} MB", f"under {MOST_MEGABYTES}", peak < MOST_MEGABYTES)

    verdict = json.loads(run("ibdoctor", "--from", large, "--json", "--only", "link-errors").out)
    if any(each["check"] == "link-errors" for each in verdict["skipped"]):
        raise RuntimeError("the counters of the large file were not read")
