"""Help, manual pages and completions agree with the options that each tool takes."""

import re

import pytest
from rig import ROOT, run
from screen import on_screen

TOOLS = sorted(path.parent.name for path in ROOT.glob("tools/*/main.cpp"))


def commands_of(tool):
    return re.findall(r"command=(\w+) ", run(tool, "--completion", "bash").out)


@pytest.mark.parametrize("tool", TOOLS)
def test_every_option_and_command_is_in_the_manual(tool):
    own, shared = ((ROOT / "man" / page).read_text() for page in (f"{tool}.1.scd", "fabric-inspect.7.scd"))
    options = set(re.findall(r"'\*(--?[\w-]+)", run(tool, "--completion", "zsh").out))
    assert "--version" in options and "fabric-inspect*(7)" in own
    assert sorted(name for name in options if not re.search(rf"(?<![\w-]){name}(?![\w-])", own + shared)) == []
    assert [name for name in commands_of(tool) if not re.search(rf"\*(\w+ )?{name}\b", own)] == []


@pytest.mark.parametrize("tool", TOOLS)
def test_help_fits_a_screen_and_ends_with_examples(tool):
    assert re.fullmatch(rf"{tool} \(fabric-inspect\) \d+\.\d+\.\d+\n", run(tool, "--version").out)
    for command in [(), *((name,) for name in commands_of(tool))]:
        text = run(tool, *command, "--help").out.rstrip()
        assert len(text.splitlines()) <= 56 and max(map(len, text.splitlines())) <= 100, text
        assert re.search(rf"\nExamples:(\n  .*{tool}.*)+$", text), text


@pytest.mark.parametrize("shell", ["bash", "zsh"])
def test_the_shell_completes_commands_options_values_and_files(shell, tmp_path):
    (tmp_path / "_ibwalk").write_text(run("ibwalk", "--completion", shell).out)
    (tmp_path / "yesterday.json").touch()
    start = {"bash": "source _ibwalk", "zsh": "fpath+=$PWD; autoload compinit; compinit -u -D"}[shell]
    with on_screen(
        shell, "--norc" if shell == "bash" else "-f", size=(200, 24), cwd=tmp_path, env={"HOME": tmp_path}
    ) as screen:
        screen.press(f"{start}; echo $((6 * 7))", "Enter")
        screen.wait_for("^42")
        screen.press("ibwalk --forma", "Tab", "slu", "Tab")
        screen.wait_for("ibwalk --format[ =]slurm")
        screen.press("C-u", "ibwalk di", "Tab", "yes", "Tab", "--li", "Tab")
        screen.wait_for("ibwalk diff yesterday.json --lids")


def test_operators_find_the_terms_and_counter_names_that_they_search_for():
    def missing(terms, *pages):
        text = "".join((ROOT / page).read_text() for page in pages).replace("\\_", "_")
        return [term for term in terms if not re.search(rf"\b{term}s?\b", text)]

    terms = ["HCA", "SM", "LFT", "BER", "P_Key", "LinkDownedCounter", "PortRcvErrors", "ibdiagnet"]
    assert missing(terms, "README.md") == []
    assert missing(terms, "man/ibdoctor.1.scd") == []

    table = (ROOT / "libfabric-inspect/model/counters.hpp").read_text()
    counters = re.findall(r'\{"\w+", "(\w+)", (?!CounterRole::traffic)', table)
    assert {"SymbolErrorCounter", "VL15Dropped", "FECUncorrectableBlocks"} <= set(counters)
    assert missing(counters, "man/ibdoctor.1.scd", "man/fabric-inspect.7.scd") == []
