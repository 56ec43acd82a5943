"""What programs can rely on in the built tools. At a release, run this file and keep its output in tests/fixtures."""

import json
import re
import shlex
import sys
import tempfile
from pathlib import Path

from exporter import get, serving
from rig import ROOT, run

TOOLS = ["ibdoctor", "ibfw", "ibmetrics", "ibrtt", "ibtop", "ibwalk"]
FIXTURES = ROOT / "tests" / "fixtures"

# Each runs in tests/fixtures. Those with --json give the members, and all give an exit code.
COMMANDS = [
    "ibwalk --demo --all --json",
    "ibwalk --demo path gpu01 gpu12 --json",
    "ibwalk --from snapshot-1.json --json",
    "ibwalk --from snapshot-1-part.json",
    "ibwalk diff snapshot-1.json snapshot-1.json --json",
    "ibwalk diff snapshot-1.json --demo --json",
    "ibwalk --from missing.json",
    "ibwalk --demo --hosts gpu01,no-such-host",
    "ibwalk --demo show no-such-node",
    "ibwalk -C no-such-adapter",
    "ibtop --demo -n 1 -d 0.2 --json",
    "ibtop --replay recording-1.db --json",
    "ibtop --replay missing.db --json",
    "ibtop -C no-such-adapter -b -n 1",
    "ibdoctor --demo --watch 1 --json",
    "ibdoctor --demo --job 4100 --json",
    "ibdoctor --from case-1.json --json",
    "ibdoctor checks --json",
    "ibdoctor --skip no-such-check",
    "ibdoctor -C no-such-adapter",
    "ibfw query --demo --json",
    "ibfw verify plan-1.json --from snapshot-1.json --json",
    "ibfw image ../fuzz/inputs/firmware_image/fs3.bin --json",
    "ibfw plan --demo ../fuzz/inputs/firmware_image/fs3.bin --json",
    "ibfw query -C no-such-adapter",
    "ibmetrics --demo --once",
    "ibmetrics --once -C no-such-adapter",
    *(f"{tool} {option}" for tool in TOOLS for option in ("--help", "--version", "--no-such-option")),
]


def options():
    """Each spelling of each option with its command, and each word that it takes. Hidden options are there too."""
    for tool in TOOLS:
        command = ""
        for line in run(tool, "--completion", "zsh").out.splitlines():
            if opening := re.match(r"\s+(\w+)\) options", line):
                command = f" {opening[1]}"
                yield tool + command
            if option := re.match(r"\s+'\*(--?[\w-]+)=?\[.*\](:.*)?'$", line):
                spelling = f"{tool}{command} {option[1]}"
                yield spelling + (" VALUE" if option[2] else "")
                for words in re.findall(r":\((.*)\)$", option[2] or ""):
                    yield from (f"{spelling} {word}" for word in words.split())


def members_of(value, path):
    if isinstance(value, dict):
        for name, member in value.items():
            yield f"{path}.{name}"
            yield from members_of(member, f"{path}.{name}")
    elif isinstance(value, list):
        for item in value:
            yield from members_of(item, f"{path}[]")
    elif value is not None:
        yield f"{path}: {'number' if type(value) in (int, float) else type(value).__name__}"


def printed_members(results):
    for command, result in results.items():
        if "--json" in command and result.out:
            documents = result.out.splitlines() if command.startswith("ibtop") else [result.out]
            for document in map(json.loads, documents):
                yield from members_of(document, document["schema"])


def described_members(schema, path, folder, file):
    """The members and words of a JSON Schema, with its references followed."""
    if reference := schema.get("$ref"):
        target_file, _, pointer = reference.partition("#")
        target = json.loads((folder / (target_file or file)).read_text())
        for step in pointer.split("/")[1:]:
            target = target[step]
        if path.count(".") < 8:  # some schemas are recursive
            yield from described_members(target, path, folder, target_file or file)
    yield from (f"{path} = {word}" for word in schema.get("enum", []))
    for name, member in schema.get("properties", {}).items():
        yield f"{path}.{name}"
        yield from described_members(member, f"{path}.{name}", folder, file)
    if isinstance(schema.get("items"), dict):
        yield from described_members(schema["items"], f"{path}[]", folder, file)
    for choice in (*schema.get("oneOf", []), *schema.get("anyOf", []), *schema.get("allOf", [])):
        yield from described_members(choice, path, folder, file)


def schema_members():
    for file in (ROOT / "docs" / "schemas").glob("*.schema.json"):
        yield from described_members(json.loads(file.read_text()), file.name.split(".")[0], file.parent, file.name)


def series_of(text):
    """A series keeps exactly its labels: one more would break a query that joins it with another."""
    for line in text.splitlines():
        if line.startswith("# TYPE "):
            yield line.removeprefix("# TYPE ")
        elif not line.startswith("#"):
            labels = sorted(re.findall(r'(\w+)="(?:[^"\\]|\\.)*"', line))
            yield f"{re.match(r'[a-z_0-9]+', line)[0]}{{{','.join(labels)}}}"


def surface():
    results = {command: run(*shlex.split(command), cwd=FIXTURES) for command in COMMANDS}
    with serving("--demo", "--counters", "all", "-d", 0.1) as exporter:
        routes = [f"{path} {get(exporter.address, path)[0]}" for path in ("/", "/metrics", "/healthz", "/other")]
        served = get(exporter.address, "/metrics")[1].decode()
    with tempfile.TemporaryDirectory() as empty:
        results["ibdoctor host --json"] = run("ibdoctor", "host", "--sysfs", Path(empty), "--json")
    kinds = {
        "options": options(),
        "exit codes": (f"{command}: {results[command].code}" for command in COMMANDS),
        "printed members": printed_members(results),
        "schema members": schema_members(),
        "checks": (f"{row['of']} {row['check']}" for row in results["ibdoctor checks --json"].json()["checks"]),
        "metrics": series_of(served + run("ibmetrics", "--demo", "--once", "--counters", "all").out),
        "routes": routes,
    }
    return {kind: sorted(set(items)) for kind, items in kinds.items()}


if __name__ == "__main__":
    json.dump(surface(), sys.stdout, indent=0)
    print()
