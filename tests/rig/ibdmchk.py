"""ibutils' ibdmchk, the outside judge of routing, on the files that OpenSM dumps under ibsim."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from rig import RIG, Argument, Ibsim, ibsim, run

LAB = RIG / "routing"
COMMAND = ["ibdmchk", "-s", "opensm-subnet.lst", "-f", "opensm.fdbs", "-m", "opensm.mcfdbs"]


def make_topology(folder: Path, *shape: Argument) -> Path:
    path = folder / "fabric.topo"
    path.write_text(run(LAB / "make-topology", *shape).out)
    return path


@contextmanager
def routed(topology: Path, options: str) -> Iterator[Ibsim]:
    """A fabric that OpenSM has routed with these options, with its dumps in the fabric's folder."""
    with ibsim(topology, env={"OPENSM_ARGS": f"-D 0x43 {options}"}) as fabric:
        yield fabric


def engine_used(fabric: Ibsim) -> str:
    """An engine that fails falls back to minhop."""
    return str(re.findall(r"(\S+) tables configured", (fabric.folder / "opensm.log").read_text())[-1])


@dataclass(frozen=True)
class Judgement:
    text: str

    @property
    def verdict(self) -> str:
        """It crashes as it exits, whatever it found, so only its text tells."""
        marks = {
            "-E- credit loops in routing": "loop",
            "-I- no credit loops found": "clean",
            "missing paths": "missing",
        }
        return next((verdict for mark, verdict in marks.items() if mark in self.text), self.text)

    def histogram(self, title: str) -> dict[int, int]:
        section = self.text.split(title)[1].split("\n---")[0]
        return {int(key): int(count) for key, count in re.findall(r"^ *(\d+) +(\d+)$", section, re.MULTILINE)}


def judge(fabric: Ibsim, *options: str, lanes: bool = False) -> Judgement:
    """With `lanes`, the SL of every path is asked of the SA and left in path.sl."""
    files = []
    if lanes:
        (fabric.folder / "path.sl").write_text(fabric.run(LAB / "path-levels").out)
        files = ["-c", "path.sl", "-d", "opensm-sl2vl.dump"]
    return Judgement(run(*COMMAND, *files, *options, cwd=fabric.folder).out)
