"""Synthetic firmware images."""

import zipfile
from pathlib import Path

from rig import RIG, run

SWITCHX = ("fs2", "0xc738", "9.2.8000", "MT_1010210021")
CONNECTX4 = ("fs3", "0x1013", "12.28.2006", "MT_2180110032")
CONNECTX6 = ("fs4", "0x101b", "20.40.1000", "MT_0000000223")
QUANTUM = ("fs4", "0xd2f0", "27.2014.0120", "MT_0000000063")


def make_image(path: Path, layout: str, device_id: str, version: str, psid: str, dtoc: str = "end") -> Path:
    made = run(RIG / "make-firmware", layout, device_id, version, psid, path, dtoc)
    if made.code != 0:
        raise ValueError(made.err)
    return path


def make_zip(path: Path, members: dict[str, bytes]) -> Path:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path
