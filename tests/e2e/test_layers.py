"""Includes run one way, and the library neither prints nor exits."""

import re

from rig import ROOT

# The folders of the table in docs/architecture.md, in its order, then what builds on the library.
LAYERS = [*re.findall(r"^\| `(\w+)` ", (ROOT / "docs/architecture.md").read_text(), re.MULTILINE), "common", "tui"]


def sources(*folders):
    return [path for folder in folders for path in (ROOT / folder).rglob("*.?pp")]


def layer_of(path):
    """Tools come after every layer."""
    parts = path.relative_to(ROOT).parts
    return parts[0] if parts[0] == "tui" else parts[1]


def test_every_folder_of_the_library_has_its_place():
    assert {layer_of(path) for path in sources("libfabric-inspect")} <= set(LAYERS)


def test_includes_run_one_way():
    wrong = []
    for path in sources("libfabric-inspect", "tools", "tui"):
        own = layer_of(path)
        allowed = [*LAYERS[: LAYERS.index(own) if own in LAYERS else None], own]
        wrong += [
            (path.name, used) for used in re.findall(r'#include "(\w+)/', path.read_text()) if used not in allowed
        ]
    assert wrong == []


def test_the_library_never_prints_or_exits():
    pattern = re.compile(r"std::c(out|err)\b|\bfmt::print\(|\b(f?printf|std::exit|abort)\(")
    assert [path.name for path in sources("libfabric-inspect") if pattern.search(path.read_text())] == []


def test_no_two_types_share_a_name():
    """The linker would take the inline functions of either for both, without a word."""
    homes = {}
    for path in (path for top in ("libfabric-inspect", "tools", "tui") for path in (ROOT / top).rglob("*.[ch]pp")):
        text = re.sub(r"^namespace \{$.*?^\}  // namespace$", "", path.read_text(), flags=re.DOTALL | re.MULTILINE)
        namespace = "".join(re.findall(r"^namespace (\S+) \{", text, re.MULTILINE)[-1:])
        for name in re.findall(r"^(?:struct|class|enum class) (\w+)(?: final)?(?: : [^;{]+)? \{", text, re.MULTILINE):
            homes.setdefault((namespace, name), set()).add(path.name)
    assert len(homes) > 100
    assert {name: files for name, files in homes.items() if len(files) > 1} == {}


def test_fmt_is_included_by_a_header_that_has_fmt_format_in_every_release():
    """From fmt 12.2, core.h lacks it. The precompiled header would hide that."""
    assert [
        path.name
        for path in sources("libfabric-inspect", "tools", "tui", "tests")
        if "<fmt/core.h>" in path.read_text()
    ] == []
