"""Findings on a file as a whole: it is not read, or it makes launch memory heavy."""

import os
import re
from collections.abc import Iterator

from atref.claude.file_kinds import Role
from atref.files.disk import MAX_READ
from atref.files.paths import is_within
from atref.model.documents import ConfigDocument, Document, MemoryDocument, OptionsDocument
from atref.model.memory import MemoryFile
from atref.model.outcome import Reason
from atref.rules import catalog, targets
from atref.rules.finding import Effect, Finding
from atref.syntax.lines import line_around
from atref.syntax.quoting import code

_UTF16_MARKS = ("\udcff\udcfe", "\udcfe\udcff")
_NOT_UTF8 = re.compile("[\udc80-\udcff]")


def first_line(document: Document) -> tuple[int, int]:
    return line_around(document.text, 0)


def unusable(document: Document) -> Finding | None:
    """What keeps a file's text from being checked at all."""
    disk, span = document.project.disk, first_line(document)
    if isinstance(document, MemoryDocument) and not document.is_read:
        return _unread(document)
    head = disk.saved_text(document.path, 256) or ""
    if head.startswith(_UTF16_MARKS) or head.count("\0") > len(head) / 8:
        is_config = isinstance(document, ConfigDocument | OptionsDocument)
        effect = "none of it applies" if is_config else "Claude gets nonsense and no `@` works"
        message = f"This file is UTF-16 or binary, so {effect}. Save it as UTF-8."
        return Finding(catalog.INVALID_CONFIG if is_config else catalog.UNREAD_FILE, *span, message)
    if disk.entry(document.path).size > MAX_READ:
        message = f"atref checks files of up to {MAX_READ >> 20} MiB."
        return Finding(
            catalog.TOO_LARGE,
            *span,
            message,
            severity_override="warning",
            effect=Effect.NOT_CHECKED,
        )
    return None


def wrong_encoding(document: Document) -> Finding | None:
    saved = document.project.disk.saved_text(document.path) or ""
    if saved.isascii() or not _NOT_UTF8.search(saved):
        return None
    garbled = _NOT_UTF8.search(document.text)
    message = (
        "This file is not UTF-8 (it may be Shift_JIS or Latin-1), so all but its ASCII is"
        " garbled, paths too. Save it as UTF-8."
    )
    span = line_around(document.text, garbled.start() if garbled else 0)
    return Finding(catalog.UNREAD_FILE, *span, message)


def is_garbled(text: str) -> bool:
    return _NOT_UTF8.search(text) is not None


def _unread(document: MemoryDocument) -> Finding | None:
    refusal = document.memory.refused.get(document.path)
    if refusal and refusal.reason is not Reason.EMPTY:
        finding = targets.skipped(document, *first_line(document), refusal)
        return (
            finding._replace(severity_override="info")
            if refusal.reason is Reason.EXCLUDED
            else finding
        )
    advice = _right_place(document) if document.kind.role is Role.STRAY_MEMORY else None
    if not advice:
        return None
    message = f"Claude Code does not read this file. {advice}"
    return Finding(catalog.UNREAD_FILE, *first_line(document), message)


def _right_place(document: MemoryDocument) -> str | None:
    project, owner = document.project, document.kind.owner
    folder, name = os.path.split(document.path)
    claude_folder = os.path.join(owner, ".claude") if owner else project.user.config_folder
    if is_within(folder, os.path.join(claude_folder, "rules")):
        return "A rule's name must end in `.md`."
    # Further down, a `claude.md` is as likely a page about Claude.
    if owner and not is_within(project.start, owner) and folder != claude_folder:
        return None
    if "local" not in name.lower():
        return f"Its name must be exactly {code('CLAUDE.md')}."
    return "It must be `CLAUDE.local.md`, in a project's folder and not inside `.claude`."


def over_budget(document: MemoryDocument, budget: int) -> Iterator[Finding]:
    file, memory = document.file, document.memory
    if file.parent or memory.launch:
        return
    total = sum(map(_length, memory.unconditional()))
    if total <= budget:
        return
    roots = [each for each in memory.files.values() if not each.parent]
    shares = {root: sum(map(_length, root.family())) for root in roots}
    if file is max(roots, key=lambda root: (not root.root.origin.is_personal, shares[root])):
        message = (
            f"{total:,} characters load at launch, over the budget of {budget:,}. This file and"
            f" its imports bring {shares[file]:,} of them."
        )
        yield Finding(catalog.CONTEXT_BUDGET, *first_line(document), message)


def _length(file: MemoryFile) -> int:
    return 0 if file.patterns else len(file.parsed.sent_as_memory)
