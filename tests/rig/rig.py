"""The built tools, and fabrics to run them on, for the end-to-end tests and the benchmarks."""

import json
import os
import signal
import subprocess
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

RIG = Path(__file__).resolve().parent
ROOT = RIG.parent.parent
BUILD = Path(os.environ.get("FABRIC_INSPECT_BUILD", ROOT / "build"))
# The folder of real clusters' files, which are not part of the project.
DATA = Path(os.environ["FABRIC_INSPECT_DATA"]).resolve() if os.environ.get("FABRIC_INSPECT_DATA") else None

Argument = str | int | float | Path
Environment = Mapping[str, str]


@dataclass(frozen=True)
class Result:
    code: int
    out: str
    err: str
    seconds: float

    def json(self) -> Any:
        return json.loads(self.out)


def environment(extra: Environment | None = None) -> dict[str, str]:
    """The caller's environment, with our tools and infiniband-diags on the path."""
    return {**os.environ, "PATH": f"{BUILD / 'bin'}:{os.environ['PATH']}:/usr/sbin:/sbin", **(extra or {})}


def run(
    *command: Argument, env: Environment | None = None, cwd: Path | None = None, stdin: str = "", timeout: float = 120
) -> Result:
    """Runs a program to its end. Output that is not UTF-8 is an error."""
    start = time.perf_counter()
    done = subprocess.run(
        list(map(str, command)),
        env=environment(env),
        cwd=cwd,
        input=stdin.encode(),
        capture_output=True,
        timeout=timeout,
    )
    seconds = time.perf_counter() - start
    return Result(done.returncode, done.stdout.decode(), done.stderr.decode(), seconds)


def stand_in(saved: Path | None = None) -> dict[str, str]:
    """The environment in which infiniband-diags meets our simulator: the demo, or a saved fabric."""
    return {"LD_PRELOAD": str(BUILD / "tests" / "libstand-in.so"), **({"STAND_IN_FABRIC": str(saved)} if saved else {})}


def fattree(folder: Path, hosts: int, radix: int = 40) -> Path:
    """Host N is "nodeNNNNN mlx5_0" with LID N; the switches' LIDs follow."""
    path = folder / f"fattree-{hosts}-{radix}.topo"
    path.write_text(run(RIG / "fattree", hosts, radix).out)
    return path


def host_id(lid: int) -> str:
    """A fat tree's host, as ibsim's console wants it."""
    return f'"H-{0xB8599F0300000000 + 16 * lid:016x}"'


def switch_id(lid: int) -> str:
    return f'"S-{0x0C42A10300000000 + 16 * lid:016x}"'


@dataclass
class Ibsim:
    """A running ibsim. Programs reach it through the real libibumad, behind madtap."""

    folder: Path
    env: dict[str, str]

    def run(self, *command: Argument, timeout: float = 120) -> Result:
        return run(*command, env=self.env, cwd=self.folder, timeout=timeout)

    def scenario(self, *lines: str) -> None:
        """What madtap adds to later runs: see README.md beside this file."""
        Path(self.env["MADTAP"]).write_text("".join(f"{line}\n" for line in lines))

    def report(self) -> dict[str, int]:
        """madtap's counts for the last program that ended."""
        counts: dict[str, int] = json.loads(Path(self.env["MADTAP_REPORT"]).read_text())
        return counts

    def console(self, *commands: str) -> None:
        """Gives ibsim commands, and waits until it has carried them out."""
        log, marker = self.folder / "ibsim.log", "simulator verbose level is"
        before = log.read_text(errors="replace").count(marker)
        (self.folder / "console").write_text("".join(f"{command}\n" for command in (*commands, "Verbose")))
        deadline = time.monotonic() + 60
        while log.read_text(errors="replace").count(marker) == before:
            if time.monotonic() > deadline:
                raise TimeoutError("ibsim's console does not answer")
            time.sleep(0.01)


@contextmanager
def ibsim(topology: Path, subnet_manager: bool = True, env: Environment | None = None) -> Iterator[Ibsim]:
    """A private fabric for the length of the block. `env` goes to with-fabric."""
    hold = 'printf "%s\\n" "$PWD" "$TAPPED" "$SIM_HOST" "$IBSIM_SOCKNAME" "$ASAN_OPTIONS" "$TSAN_OPTIONS"; read -r'
    command = [str(RIG / "with-fabric"), *([] if subnet_manager else ["--no-sm"]), str(topology), "bash", "-c", hold]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, env=environment(env), stdin=pipe, stdout=pipe, text=True, process_group=0) as holder:
        assert holder.stdout
        try:
            folder, *values = (holder.stdout.readline().strip() for _ in range(6))
            if not folder:
                raise RuntimeError(f"ibsim did not start on {topology}")
        except BaseException:
            os.killpg(holder.pid, signal.SIGTERM)
            raise
        names = ("LD_PRELOAD", "SIM_HOST", "IBSIM_SOCKNAME", "ASAN_OPTIONS", "TSAN_OPTIONS")
        tap = {"MADTAP": f"{folder}/scenario", "MADTAP_REPORT": f"{folder}/report.json"}
        fabric = Ibsim(Path(folder), dict(zip(names, values, strict=True)) | tap)
        fabric.scenario()
        yield fabric
