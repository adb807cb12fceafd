"""Applies a document's safe fixes until none is left."""

from collections.abc import Mapping
from typing import NamedTuple

from atref.claude.sensitive import is_sensitive
from atref.files.disk import Disk
from atref.model.context import tokens_of
from atref.model.documents import Document, MemoryDocument, TextDocument
from atref.model.outcome import Loaded
from atref.model.setup import Setup
from atref.model.snapshot import Snapshot
from atref.rules.check import check
from atref.rules.finding import Fix
from atref.syntax.edits import Edit, apply_edits
from atref.syntax.quoting import is_garbled

_MAX_ROUNDS = 10


class Fixed(NamedTuple):
    text: str
    fixes: int
    tokens: int
    """How many more load because of the fixes."""


def fix_all(setup: Setup, buffers: Mapping[str, str], document: Document) -> Fixed:
    real = document.project.disk.real(document.path)

    def reopen(text: str) -> tuple[Snapshot, Document]:
        snapshot = Snapshot(setup, Disk({**buffers, real: text}, document.project.disk.system))
        return snapshot, snapshot.document(document.path) or document

    def without_leaks(text: str, fixes: list[Fix]) -> list[Fix]:
        """A fix can bring in a secret through further imports, or by uncovering a neighbour."""
        loaded = _loaded(reopen(_applied(text, fixes))[1])
        if not any(is_sensitive(*names) for names in loaded.keys() - before.keys()):
            return fixes
        half = len(fixes) // 2
        return without_leaks(text, fixes[:half]) + without_leaks(text, fixes[half:]) if half else []

    # In Shift_JIS an `@` or a `\` may be half of a character.
    if is_garbled(document.text):
        return Fixed(document.text, 0, 0)
    snapshot, current = reopen(document.text)
    before, count = _loaded(current), 0
    for _ in range(_MAX_ROUNDS):
        fixes = _compatible(safe_fixes(snapshot, current))
        if not fixes or not (fixes := without_leaks(current.text, fixes)):
            break
        count += len(fixes)
        snapshot, current = reopen(_applied(current.text, fixes))
    added = sum(tokens for names, tokens in _loaded(current).items() if names not in before)
    return Fixed(current.text, count, added)


def safe_fixes(snapshot: Snapshot, document: Document) -> list[Fix]:
    offers = (finding.fixes(lambda _folder, _name: ()) for finding in check(snapshot, document))
    return [fix for offer in offers if (fix := next((f for f in offer if f.is_safe), None))]


def _compatible(fixes: list[Fix]) -> list[Fix]:
    """Those that keep clear of each other. The rest come up again in the next round."""
    kept, done = [], -1
    for fix in sorted(fixes, key=lambda fix: fix.edits):
        if fix.edits[0].start > done:
            kept.append(fix)
            done = fix.edits[-1].end
    return kept


def _applied(text: str, fixes: list[Fix]) -> str:
    edits: list[Edit] = [edit for fix in fixes for edit in fix.edits]
    return apply_edits(text, edits)


def _loaded(document: Document) -> dict[tuple[str, str], int]:
    """Estimated tokens by path and real path."""
    if isinstance(document, MemoryDocument):
        files = document.memory.files.values()
        return {(file.path, file.real): file.parsed.tokens_as_memory for file in files}
    if not isinstance(document, TextDocument):
        return {}
    real = document.project.disk.real
    return {
        (link.outcome.path, real(link.outcome.path)): tokens_of(document, link) or 0
        for link in document.links
        if isinstance(link.outcome, Loaded)
    }
