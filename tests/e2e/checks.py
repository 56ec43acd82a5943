"""What many end-to-end tests need."""

import json

import jsonschema
import pytest
from rig import DATA, ROOT


def real_file(name):
    """One of the real clusters' files, such as "topologies/cluster-144.topo". Skips the test without them."""
    if DATA is None:
        pytest.skip("FABRIC_INSPECT_DATA does not name a folder of real files")
    return DATA / name


def validated(document):
    """The document, once it has passed the JSON Schema that its "schema" member names."""
    kind = document["schema"].split("/")[1]
    path = ROOT / "docs" / "schemas" / f"{kind}.schema.json"
    schema = json.loads(path.read_text())
    jsonschema.validate(document, schema, resolver=jsonschema.RefResolver(path.as_uri(), schema))
    return document
