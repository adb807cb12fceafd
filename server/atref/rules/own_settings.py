"""Mistakes in atref's own settings."""

import os
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from atref.files.paths import is_within, resolve
from atref.model.documents import Document
from atref.model.options import SCHEMA, Options, parse_toml
from atref.model.snapshot import Snapshot
from atref.rules.catalog import LEVELS, RULES
from atref.rules.finding import Finding, Fix, did_you_mean, nearest, ready
from atref.syntax.edits import Edit
from atref.syntax.lines import LineIndex, line_around
from atref.syntax.quoting import code

_TYPE_NAMES = {str: "a string", int: "a whole number", dict: "a table", list: "a list"}
_POSITION = re.compile(r"\(at line (\d+), column (\d+)\)")


class Mistake(NamedTuple):
    word: str
    """The key or value to point at."""
    message: str
    correction: str | None = None


def mistakes(value: object, schema: Any = SCHEMA, key: str = "settings") -> Iterator[Mistake]:
    expected = schema if isinstance(schema, type) else type(schema)
    if value is None:
        return
    if type(value) is not expected:
        yield Mistake(key, f"{code(key)} must be {_TYPE_NAMES[expected]}.")
    elif isinstance(value, list):
        for item in value:
            yield from mistakes(item, schema[0], f"{key}[]")
    elif isinstance(value, dict) and schema is dict:
        for name, level in value.items():
            if name not in RULES:
                yield unknown("rule", name, RULES)
            elif not isinstance(level, str) or level not in LEVELS:
                yield unknown("severity", str(level), LEVELS)
    elif isinstance(value, dict) and str in schema:
        for name, item in value.items():
            yield from mistakes(item, schema[str], name)
    elif isinstance(value, dict):
        for name, item in value.items():
            if name in schema:
                yield from mistakes(item, schema[name], name)
            else:
                yield unknown("setting", name, schema)


def unknown(kind: str, word: str, known: Any) -> Mistake:
    like = nearest(word, known, cutoff=0)
    return Mistake(word, f"No {kind} is named {code(word)}.{did_you_mean(like)}", like)


def as_finding(mistake: Mistake, start: int, end: int) -> Finding:
    new = mistake.correction
    fix = Fix(f"Write {code(new)}", (Edit(start, end, new),)) if new else None
    return Finding(RULES["invalid-config"], start, end, mistake.message, ready(fix))


def options_findings(document: Document) -> Iterator[Finding]:
    text, values = document.text, parse_toml(document.path, document.text)
    if isinstance(values, str):
        at = _POSITION.search(values)
        offset = LineIndex(text).offset(int(at[1]) - 1, 0) if at else len(text.rstrip())
        message = f"Broken TOML, so none of this file applies: {code(values)}."
        yield Finding(RULES["invalid-config"], *line_around(text, offset), message)
        return
    yield from (_placed(text, mistake) for mistake in mistakes(values))


def own_findings(snapshot: Snapshot, document: Document) -> Iterator[Finding]:
    """Those of `options_findings`, and on folders that are well written and do not apply."""
    yield from options_findings(document)
    folder, values = os.path.dirname(document.path), parse_toml(document.path, document.text)
    if isinstance(values, str):
        return
    if "startDir" in values and (refusal := snapshot.projects.refused_start(folder)):
        yield _placed(document.text, Mistake("startDir", refusal))
    for written in Options(folder, values).table("installedAs"):
        path = resolve(written, folder, document.project.user.home)
        if not is_within(path, folder) or not snapshot.disk.exists(path):
            message = f"{code(written)} is nothing in the folder of this file, so it maps nothing."
            yield _placed(document.text, Mistake(written, message))


def _placed(text: str, mistake: Mistake) -> Finding:
    word = re.escape(mistake.word.removesuffix("[]"))
    as_key = re.search(rf"""(?m)^[ \t]*["']?({word})["']?[ \t]*=""", text)
    if found := as_key or re.search(rf"(?m)^[^#\n]*?(?<![\w-])({word})(?![\w-])", text):
        return as_finding(mistake, *found.span(1))
    return as_finding(mistake._replace(correction=None), *line_around(text, 0))


def has_mistakes(path: str, text: str) -> bool:
    values = parse_toml(path, text)
    return isinstance(values, str) or any(mistakes(values))
