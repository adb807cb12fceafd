"""A finding with its place in people's terms: a short path, and lines and columns from 1."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from atref.files.paths import is_within, relative, slashed
from atref.model.documents import Document
from atref.model.snapshot import Snapshot
from atref.rules.check import check
from atref.rules.finding import Finding
from atref.syntax.lines import LineIndex


class Reported(NamedTuple):
    document: Document
    finding: Finding
    path: str
    line: int
    column: int
    end_line: int
    end_column: int


def reports(snapshot: Snapshot, document: Document) -> Iterator[Reported]:
    findings = check(snapshot, document)
    if not findings:
        return
    path, lines = shown_path(document.path), LineIndex(document.text)
    for finding in findings:
        numbers = (*lines.position(finding.start), *lines.position(finding.end))
        yield Reported(document, finding, path, *(number + 1 for number in numbers))


def shown_path(path: str) -> str:
    here = os.path.realpath(os.getcwd())
    return relative(path, here) if is_within(path, here) else slashed(path)
