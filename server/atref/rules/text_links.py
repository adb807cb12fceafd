"""Links that git has checked out as text, as it does on Windows by default."""

import os

from atref.claude.file_kinds import Role
from atref.model.documents import Document, TextDocument
from atref.rules.catalog import RULES
from atref.rules.finding import Effect, Finding, Fix, ready
from atref.syntax.edits import Edit
from atref.syntax.quoting import code

_MAX_LENGTH = 300
_LINKABLE = (Role.MEMORY, Role.RULE, Role.AGENTS_MD, Role.COMMAND, Role.SKILL, Role.SUBAGENT)


def text_link(document: Document) -> Finding | None:
    text, disk = document.text, document.project.disk
    if len(text) > _MAX_LENGTH or not isinstance(document, TextDocument):
        return None
    name = text.strip()
    if document.kind.role not in _LINKABLE or not name.endswith(".md") or name.startswith("@"):
        return None
    target = os.path.normpath(os.path.join(os.path.dirname(document.path), name))
    if target == document.path or not disk.is_file(target):
        return None
    span = text.index(name), text.index(name) + len(name)
    reason = (
        "this file holds only the name of another, as a link does that git checked out as text."
        " Check it out again with `core.symlinks` on"
    )
    fix = None
    if document.dialect.is_recursive:
        new = "@" + document.spell(name if name[0].isascii() else f"./{name}")
        reason += f", or commit a plain file that says {code(new)}"
        fix = Fix(f"Write {code(new)}", (Edit(*span, new),))
    rule = RULES["malformed-reference"]
    return Finding(rule, *span, f"{reason}.", ready(fix), target=target, effect=Effect.NOT_LOADED)
