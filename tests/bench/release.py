"""The tools of the last release, built from the history, as a peer."""

import subprocess
from pathlib import Path

from rig import BUILD

COMMIT = "6334795"
SOURCE = BUILD / f"release-{COMMIT}"


def release_tool(name: str) -> Path:
    """Builds it on first use, with the release's own settings."""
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
    for step in (["--preset", "release", "-DBUILD_TESTING=OFF"], ["--build", "--preset", "release", "--target", name]):
        subprocess.run(["cmake", *step], cwd=SOURCE, stdout=subprocess.DEVNULL, check=True)
    return tool
