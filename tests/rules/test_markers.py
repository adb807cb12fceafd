"""Runs each case of each file in `markers/`. tests/markers.py has the format."""

import os
from pathlib import Path

import pytest

from markers import cases, marked

FILES = sorted((Path(__file__).parent / "markers").glob("*.txt"))
CASES = [
    pytest.param(path, case, id=f"{path.stem}: {case.splitlines()[0][3:]}")
    for path in FILES
    for case in cases(path.read_text(encoding="utf-8"))
]


@pytest.mark.parametrize(("path", "case"), CASES)
def test_markers(project, atref, monkeypatch, path, case):
    actual = marked(case, project, atref, monkeypatch)
    if os.environ.get("UPDATE_MARKERS"):
        old = cases(path.read_text(encoding="utf-8"))
        new = "\n".join(actual if each == case else each for each in old)
        path.write_text(new, encoding="utf-8", newline="\n")
    else:
        assert actual == case
