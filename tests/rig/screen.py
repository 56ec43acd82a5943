"""A program on a real terminal: a tmux server of its own."""

import re
import shlex
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from rig import Argument, Environment, run


@dataclass
class Screen:
    folder: Path

    def tmux(self, *command: Argument) -> str:
        return run("tmux", "-u", "-f", "/dev/null", "-S", self.folder / "socket", *command, env={"LANG": "C.UTF-8"}).out

    def text(self, escapes: bool = False) -> str:
        return self.tmux("capture-pane", "-p", *(["-e"] if escapes else []))

    def press(self, *keys: str) -> None:
        """By tmux's names, such as "Enter" and "BTab"; any other word is typed."""
        self.tmux("send-keys", "--", *keys)

    def click(self, x: int, y: int, button: int = 0) -> None:
        """Buttons 64 and 65 are the wheel."""
        self.press(f"\x1b[<{button};{x + 1};{y + 1}M\x1b[<{button};{x + 1};{y + 1}m")

    def resize(self, width: int, height: int) -> None:
        self.tmux("resize-window", "-x", width, "-y", height)

    def wait_for(self, pattern: str, seconds: float = 60) -> str:
        """The screen, once it matches."""
        deadline = time.monotonic() + seconds
        while not re.search(pattern, text := self.text(), re.MULTILINE):
            if time.monotonic() > deadline:
                raise TimeoutError(f"no {pattern!r} in\n{text}")
            time.sleep(0.02)
        return text

    def pid(self) -> int:
        return int((self.folder / "pid").read_text())


@contextmanager
def on_screen(
    *command: Argument, size: tuple[int, int] = (80, 24), env: Environment | None = None, cwd: Path | None = None
) -> Iterator[Screen]:
    """When the program ends, the screen says "exit CODE", and "restored" if the terminal's modes are as they were."""
    settings = [
        f"{name}={value}" for name, value in {"TERM": "xterm-256color", "LC_ALL": "C.UTF-8", **(env or {})}.items()
    ]
    with tempfile.TemporaryDirectory() as folder:
        program = shlex.join(["sh", "-c", f'echo $$ >{folder}/pid; exec env "$@"', "sh", *settings, *map(str, command)])
        script = (
            f'trap : INT; was=$(stty -g); {program}; echo "exit $?"; [ "$was" = "$(stty -g)" ] && echo restored; cat'
        )
        screen = Screen(Path(folder))
        screen.tmux(
            "start",
            ";",
            "set",
            "-g",
            "status",
            "off",
            ";",
            "new",
            "-d",
            "-x",
            size[0],
            "-y",
            size[1],
            "-c",
            cwd or folder,
            "sh",
            "-c",
            script,
        )
        try:
            yield screen
        finally:
            screen.tmux("kill-server")
