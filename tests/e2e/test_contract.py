"""A program written against a release keeps working: what tests/fixtures lists for it is only ever added to."""

import json

import pytest
from contract import FIXTURES, surface

RELEASES = {path.stem: json.loads(path.read_text()) for path in FIXTURES.glob("contract-*.json")}


@pytest.fixture(scope="module")
def today():
    return surface()


@pytest.mark.parametrize(("release", "kind"), [(name, kind) for name in RELEASES for kind in RELEASES[name]])
def test_nothing_that_was_released_is_gone(today, release, kind):
    released = RELEASES[release][kind]
    assert released and sorted(set(released) - set(today[kind])) == []
