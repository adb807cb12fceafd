"""Ignore comments and configured severities, and the fixes that write them."""

import os
import re
from collections.abc import Iterable, Iterator
from typing import cast

from atref.model.documents import Document, MemoryDocument, TextDocument
from atref.model.options import OPTIONS_FILE, Options, parse_toml
from atref.rules import catalog
from atref.rules.catalog import LEVELS, Severity
from atref.rules.finding import Finding, Fix
from atref.syntax import front_matter
from atref.syntax.edits import Edit, apply_edits
from atref.syntax.lines import LineIndex, line_around, newline_of
from atref.syntax.quoting import code
from atref.syntax.reference import MarkdownContext

Levels = dict[str, str]
"""A severity or `off`, by the name of a rule."""
_COMMENT = re.compile(r"<!--\s*atref-ignore(-file)?\s*:([\w\s,-]{0,1000}?)-->")
_NAME = re.compile(r"\w[\w-]*")
_MARGIN = re.compile(r"[ \t>]*")
_RULES_TABLE = re.compile(r"^\[rules\][^\r\n]*", re.MULTILINE)


def levels_for(document: Document, sources: list[Options]) -> Levels:
    return {
        name: level
        for source in sources
        for name, level in source.severities(document.path)
        if isinstance(level, str) and level in LEVELS
    }


def silence(document: Document, levels: Levels, findings: Iterable[Finding]) -> list[Finding]:
    """The findings that remain, at their configured severities."""
    ignored, misspelt = _comments(document)
    lines = LineIndex(document.text) if ignored else None
    kept = []
    for finding in sorted([*findings, *misspelt], key=lambda each: (each.start, each.rule.name)):
        name, line = finding.rule.name, lines and lines.position(finding.start)[0]
        if levels.get(name) != "off" and not {(name, None), (name, line)} & ignored:
            kept.append(
                finding._replace(
                    severity_override=cast(Severity, levels.get(name, finding.severity_override))
                )
            )
    return kept


def _comments(document: Document) -> tuple[set[tuple[str, int | None]], list[Finding]]:
    """Rule names with the line that each is silenced on, or None for the whole file."""
    ignored: set[tuple[str, int | None]] = set()
    misspelt: list[Finding] = []
    if not isinstance(document, TextDocument) or "atref-ignore" not in document.text:
        return ignored, misspelt
    from atref.rules.own_settings import as_finding, unknown

    lines = LineIndex(document.text)
    above: set[str] = set()
    previous_line = None
    for comment in _COMMENT.finditer(document.text):
        region = document.scan.region_at(comment.start())
        if region and region.context is MarkdownContext.CODE:
            continue
        line = lines.position(comment.end())[0]
        # Comments that are stacked all speak of the line below the last one.
        above = above if previous_line in (line, line - 1) else set()
        previous_line = line
        for name in _NAME.finditer(document.text, *comment.span(2)):
            if name[0] not in catalog.RULES:
                misspelt.append(as_finding(unknown("rule", name[0], catalog.RULES), *name.span()))
            elif comment[1]:
                ignored.add((name[0], None))
            else:
                above.add(name[0])
        ignored |= {(name, line + 1) for name in above}
    return ignored, misspelt


def silencing_fixes(document: Document, sources: list[Options], finding: Finding) -> Iterator[Fix]:
    text, name, newline = document.text, finding.rule.name, newline_of(document.text)
    # Only in memory does Claude Code strip a comment before the model sees it.
    if isinstance(document, MemoryDocument) and document.path.lower().endswith(".md"):
        top, start = front_matter.split(text)[1], line_around(text, finding.start)[0]
        margin = _MARGIN.match(text, start)
        region = document.scan.region_at(start)
        if start >= top and margin and not (region and region.start < start):
            comment = f"{margin[0]}<!-- atref-ignore: {name} -->{newline}"
            yield Fix(f"Ignore {code(name)} on this line", (Edit(start, start, comment),))
        top = line_around(text, top)[0] if text[top:] else top
        comment = f"<!-- atref-ignore-file: {name} -->{newline}"
        yield Fix(f"Ignore {code(name)} in this file", (Edit(top, top, comment),))
    path = os.path.join(sources[0].folder, OPTIONS_FILE)
    if edit := _turn_off(path, document.project.disk.text(path) or "", name):
        yield Fix(f"Turn {code(name)} off in {code(OPTIONS_FILE)}", (edit,), path=path)


def _turn_off(path: str, text: str, name: str) -> Edit | None:
    newline, setting = newline_of(text), f'{name} = "off"'
    table = _RULES_TABLE.search(text)
    line = re.compile(rf"""^"?{name}"?\s*=\s*["']\w*["']""", re.MULTILINE)
    if table and (old := line.search(text, table.end())):
        edit = Edit(*old.span(), setting)
    elif table:
        edit = Edit(table.end(), table.end(), newline + setting)
    else:
        gap = "" if not text else newline if text.endswith(newline) else newline * 2
        edit = Edit(len(text), len(text), f"{gap}[rules]{newline}{setting}{newline}")
    return None if isinstance(parse_toml(path, apply_edits(text, [edit])), str) else edit
