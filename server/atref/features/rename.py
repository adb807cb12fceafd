"""The edits that keep references right when files or folders move."""

import os
from collections.abc import Iterable, Iterator, Mapping

from atref.claude.folders import Verdict
from atref.features.navigation import entries, targeted_links
from atref.files.paths import ancestors, is_within, relative, slashed
from atref.model.documents import ConfigDocument, Document, MemoryDocument, TextDocument
from atref.rules.prose import variable_of
from atref.syntax import json_edits
from atref.syntax.edits import Edit
from atref.syntax.reference import Form, Reference
from atref.syntax.rewrite import write_reference

Moves = Mapping[str, str]
"""New paths by old ones."""


def follow_moves(
    documents: Iterable[Document], moves: Moves
) -> Iterator[tuple[Document, list[Edit]]]:
    """To be asked, and applied, before anything has moved."""
    for document in documents:
        edits: list[Edit] = []
        if isinstance(document, TextDocument):
            for link, target in targeted_links(document):
                if link.reference.form is Form.PATH:
                    edits += _reference_edit(document, link.reference, target, moves)
        elif isinstance(document, ConfigDocument):
            edits += _entry_edits(document, moves)
        if edits:
            yield document, sorted(edits)


def destination(document: TextDocument, typed: str) -> str:
    """Where a name typed into a rename box points, in either grammar's spelling."""
    name = typed.strip().removeprefix("@").strip('"').replace("\\ ", " ")
    return document.locate(name)


def _moved(path: str, moves: Moves) -> str:
    old = next((up for up in ancestors(path) if up in moves), None)
    return path if old is None else moves[old] + path[len(old) :]


def _reference_edit(
    document: TextDocument, reference: Reference, target: str, moves: Moves
) -> Iterator[Edit]:
    variable = variable_of(document, reference.name)
    base = document.variables.get(variable, document.base)
    if isinstance(document, MemoryDocument):
        new_base = os.path.dirname(_moved(document.file.real, moves))
    elif variable == "${CLAUDE_SKILL_DIR}":
        new_base = os.path.dirname(_moved(document.path, moves))
    else:
        new_base = _moved(base, moves)
    new_target = _moved(target, moves)
    # A path through a linked folder breaks too when what lies behind the link moves.
    folder, file_name = os.path.split(target)
    behind = os.path.join(document.project.disk.real(folder), file_name)
    if new_target == target and _moved(behind, moves) != behind:
        new_target = _moved(behind, moves)
    name = document.name_for(new_target, reference.name, new_base)
    if name != document.name_for(target, reference.name, base):
        name += "/" * reference.name.endswith("/")
        span, new = reference[:2], "@" + document.spell(name + reference.fragment)
        yield write_reference(document.dialect, document.text, *span, new, name) or Edit(*span, new)


def _entry_edits(document: ConfigDocument, moves: Moves) -> Iterator[Edit]:
    start, home = document.project.start, document.project.user.home
    for node, path, verdict in entries(document):
        written, new_path = node.text.strip(), _moved(path, moves)
        if os.path.isabs(written) or written.startswith("~"):
            keeps_tilde = written.startswith("~") and is_within(new_path, home)
            name = f"~/{relative(new_path, home)}" if keeps_tilde else slashed(new_path)
            has_changed = new_path != path
        else:
            name = relative(new_path, _moved(start, moves))
            has_changed = name != relative(path, start) and document.kind.owner is not None
        if has_changed and verdict is not Verdict.MISSING:
            yield Edit(node.start, node.end, json_edits.quote(name))
