"""The tools of the last release, built from the history, as a peer."""

import subprocess
from pathlib import Path

from rig import BUILD

COMMIT = "6334795"
SOURCE = BUILD / f"release-{COMMIT}"


def release_tool(name: str) -> Path:
    """Builds it on first use, with its own preset, and like today's tools each folder as one unit."""
    tool = SOURCE / "build" / "bin" / name
    if tool.exists():
        return tool
    if not (SOURCE / "CMakeLists.txt").exists():
        project = Path(__file__).resolve().parents[2]
        files = subprocess.run(["git", "-C", project, "archive", COMMIT], capture_output=True)
        if files.returncode != 0:
            raise RuntimeError(f"this benchmark needs a clone whose history holds {COMMIT}")
        SOURCE.mkdir(exist_ok=True)
        subprocess.run(["tar", "-x", "-C", SOURCE], input=files.stdout, check=True)
    options = ["-DBUILD_TESTING=OFF", "-DCMAKE_UNITY_BUILD=ON", "-DFABRIC_INSPECT_WERROR=OFF"]
    for step in (["--preset", "release", *options], ["--build", "--preset", "release", "--target", name]):
        subprocess.run(["cmake", *step], cwd=SOURCE, stdout=subprocess.DEVNULL, check=True)
    return tool
