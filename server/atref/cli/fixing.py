"""`atref check --fix` and `--diff`."""

import difflib
import os
import re
import sys
from collections.abc import Iterator
from typing import NamedTuple

from atref.cli.reported import shown_path
from atref.cli.selection import Selection
from atref.cli.terminal import CannotRun, complain, styled
from atref.files.disk import Disk
from atref.files.save import NotSaved, replace_text
from atref.model.documents import Document
from atref.model.options import OPTIONS_FILE
from atref.model.snapshot import Snapshot
from atref.rules.fix_all import fix_all, safe_fixes
from atref.rules.own_settings import has_mistakes
from atref.syntax.quoting import counted, visible

# Each round can uncover one more hop of imports.
_MAX_ROUNDS = 10
_LINE = re.compile(r"[^\n]*\n|[^\n]+")


class _Change(NamedTuple):
    old: str
    new: str
    fixes: int = 0
    tokens: int = 0


def run(selection: Selection, is_preview: bool) -> bool:
    """False if a file could not be written."""
    planned, done = _plan(selection), []
    for real, change in sorted(planned.items()):
        try:
            if is_preview:
                sys.stdout.writelines(_diff(real, change))
            else:
                replace_text(real, change.old, change.new)
            done.append(change)
        except NotSaved as reason:
            complain(f"{shown_path(real)} is not fixed: {reason}.")
    if done:
        fixes = counted(sum(change.fixes for change in done), "fix")
        tokens = counted(sum(change.tokens for change in done), "token")
        verb = "Would apply" if is_preview else "Applied"
        summary = f"{verb} {fixes} to {counted(len(done), 'file')}, adding about {tokens}."
        print(summary, file=sys.stderr)
    return len(done) == len(planned)


def _plan(selection: Selection) -> dict[str, _Change]:
    """Every change is worked out in memory first, so that each file is written once."""
    changes: dict[str, _Change] = {}
    buffers: dict[str, str] = {}
    for _ in range(_MAX_ROUNDS):
        before = dict(buffers)
        snapshot = Snapshot(selection.setup, Disk(before))
        for document in selection.documents(snapshot):
            real = snapshot.disk.real(document.path)
            if not selection.may_write(real) or not safe_fixes(snapshot, document):
                continue
            _refuse_broken_options(snapshot, document)
            fixed = fix_all(selection.setup, buffers, document)
            if fixed.text != document.text:
                old, _new, fixes, tokens = changes.get(real) or _Change(document.text, "")
                changes[real] = _Change(old, fixed.text, fixes + fixed.fixes, tokens + fixed.tokens)
                buffers[real] = fixed.text
        if buffers == before:
            break
    return changes


def _refuse_broken_options(snapshot: Snapshot, document: Document) -> None:
    """What the file fails to say might have kept this document from being changed."""
    for source in snapshot.projects.options(document.path, document.kind):
        path = os.path.join(source.folder, OPTIONS_FILE)
        if has_mistakes(path, snapshot.disk.text(path) or ""):
            raise CannotRun(f"Nothing is fixed while {shown_path(path)} has a mistake.")


def _diff(real: str, change: _Change) -> Iterator[str]:
    bom, path = "\ufeff" * Disk().has_bom(real), visible(shown_path(real))
    old, new = (_LINE.findall(bom + text) for text in (change.old, change.new))
    for line in difflib.unified_diff(old, new, f"a/{path}", f"b/{path}"):
        content = line.removesuffix("\n")
        if sys.stdout.isatty():
            content = visible(content.removesuffix("\r").expandtabs())
        style = {"-": "error", "+": "fix"}.get(line[0])
        yield (styled(content, style) if style else content) + "\n"
        if not line.endswith("\n"):
            yield "\\ No newline at end of file\n"
