"""The real dashboard, in tmux."""

import os
import pty
import re
import signal
import subprocess

import pytest
from rig import environment, run
from screen import on_screen

DEMO = ("ibtop", "--demo", "-d", 0.2)
VIEWS = [
    r"HOST .*TX LOAD.*HISTORY[\s\S]*gpu\d\d .*[━╸·]{4}.*%.*[▁-█]",
    r"SWITCH .*TX LOAD[\s\S]*rail\d",
    r"PORT +PEER +RATE [\s\S]*store03 mlx5_0 +storage1:3 +4xHDR",
    r"COUNTER[\s\S]*rail2:12 +gpu12 mlx5_2 +SymbolErrorCounter",
    r"root +storage1:3 +store03[\s\S]*victim",
    r"spine1 @[▁-█!x·]{60}[\s\S]*leaf +10 switches",
    r"JOB +USER[\s\S]*41\d\d",
    r"EVENT +WHAT[\s\S]*errors +rail2 port 12",
    r"SEVERITY .*FINDING[\s\S]*error .*rail3 port 7 .* runs at 2xNDR",
]


@pytest.mark.parametrize("size", [(80, 24), (200, 60)])
def test_tab_goes_through_every_view_and_q_restores_the_terminal(size):
    with on_screen(*DEMO, size=size) as screen:
        for view in [*VIEWS, VIEWS[0]]:
            lines = screen.wait_for(view + r"[\s\S]*q quit").splitlines()
            assert "simulated" in lines[0]
            assert len(lines) == size[1]
            screen.press("Tab")
        screen.press("q")
        assert "ibtop" not in screen.wait_for(r"exit [04]\nrestored")


def test_a_finding_opens_its_place_and_can_be_accepted(tmp_path):
    (tmp_path / "ignore").write_text("link-degraded gpu07\n")
    with on_screen(*DEMO, "--ignore", tmp_path / "ignore", size=(160, 40)) as screen:
        screen.wait_for("HOST")
        screen.press("9")
        assert "runs at 2xNDR" not in screen.wait_for(r"Accepted: 1 fault[\s\S]*error +link-errors")
        screen.press("Enter")
        screen.wait_for("rail2:12 ─ gpu12 mlx5_2")


def test_a_resize_brings_and_drops_columns():
    with on_screen(*DEMO) as screen:
        assert "CABLED TO" not in screen.wait_for("HOST")
        screen.resize(200, 60)
        screen.wait_for(r"CABLED TO(.*\n){56}q quit")
        screen.resize(3, 2)
        screen.resize(80, 24)
        screen.wait_for(r"STATE(.*\n){20}q quit")


def test_keys_and_the_mouse_reach_a_links_counters():
    with on_screen(*DEMO, size=(120, 40)) as screen:
        screen.wait_for("HOST")
        screen.click(2, 3)
        screen.wait_for("HOST▼")
        screen.click(2, 10, button=65)
        screen.wait_for(r" 4/74$")
        screen.press("BTab", "F1")
        screen.wait_for("Bits or bytes")
        screen.press("x", "3", "/", "gpu12 mlx5_2", "Enter", "Enter")
        screen.wait_for(r"gpu12 mlx5_2 ─ rail2:12[\s\S]*┤[\s\S]*When it rises: reseat")
        screen.press("Escape")
        screen.wait_for("filter: gpu12")


def test_without_utf8_and_colour_it_is_plain_ascii():
    with on_screen(*DEMO, env={"LC_ALL": "C", "NO_COLOR": "1"}) as screen:
        assert screen.wait_for(r">gpu\d\d .*#+").isascii()
        assert not re.search(r"\x1b\[(\d+;)*3[0-7]m", screen.text(escapes=True))
    with on_screen(*DEMO) as screen:
        screen.wait_for("gpu")
        assert re.search(r"\x1b\[(\d+;)*3[0-7]m", screen.text(escapes=True))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGABRT])
def test_a_signal_restores_the_terminal(number):
    with on_screen("prlimit", "--core=0", "ibtop", "--demo=8") as screen:
        screen.wait_for("ibtop")
        os.kill(screen.pid(), number)
        screen.wait_for(f"exit {134 if number == signal.SIGABRT else 0}\nrestored")
        assert screen.tmux("display", "-p", "#{alternate_on} #{mouse_any_flag} #{cursor_flag}") == "0 0 1\n"


def test_an_error_is_told_after_the_terminal_is_restored():
    with on_screen("ibtop", "--demo", "--hosts", "nosuch") as screen:
        screen.wait_for(r"ibtop: .*nosuch[\s\S]*exit 2\nrestored")


def test_a_hang_up_ends_it_even_without_a_signal():
    terminal, far_end = pty.openpty()
    with subprocess.Popen(
        ["ibtop", "--demo=8"], stdin=far_end, stdout=far_end, env=environment({"TERM": "xterm"})
    ) as program:
        try:
            os.read(terminal, 1)
            os.close(terminal)
            assert program.wait(30) == 0
        finally:
            program.kill()
            os.close(far_end)


def test_a_pause_holds_the_frame_while_the_recording_goes_on(tmp_path):
    with on_screen(*DEMO, "--record", tmp_path / "r") as screen:
        screen.wait_for("gpu")
        screen.press("Space")
        held = screen.wait_for(r"paused[\s\S]*q quit").splitlines()[3:]
        assert screen.wait_for(r"[2-9] s ago").splitlines()[3:] == held
        screen.press("]", "q")
        screen.wait_for("restored")
    assert len(run("ibtop", "--replay", tmp_path / "r", "--json").out.splitlines()) > 2


def test_a_replay_steps_and_seeks_to_the_same_screens(tmp_path):
    run("ibtop", "--demo=8", "-n", 200, "-d", 0.01, "--json", "--record", tmp_path / "r")
    with on_screen("ibtop", "--replay", tmp_path / "r", "--at", "+0") as screen:
        first = screen.wait_for(r"paused .* replay 1/200[\s\S]*q quit")
        screen.press("}", "]", "]", "[")
        screen.wait_for("paused .* replay 62/200")
        screen.press("g", "+1h", "Enter")
        screen.wait_for("paused .* replay 200/200")
        screen.press("{", "{", "{", "{")
        screen.wait_for(re.escape(first))
        screen.press("Space")
        screen.wait_for(r"replay [2-9]/200")
