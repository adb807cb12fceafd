"""Findings on the shape of Claude Code's settings and MulmoTerminal's files."""

import os
from collections.abc import Iterator

from atref.claude.file_kinds import Role
from atref.claude.folders import SETTINGS_KEYS
from atref.model.documents import ConfigDocument
from atref.rules import catalog
from atref.rules.deny_rules import deny_findings
from atref.rules.finding import Finding, Fix, ready
from atref.rules.folder_entries import folder_findings
from atref.syntax import json_edits, json_tree
from atref.syntax.edits import Edit, apply_edits, difference
from atref.syntax.json_tree import Node
from atref.syntax.quoting import code

Keys = tuple[str, ...]
_FOLDER_KEYS: list[Keys] = [
    ("addDirs",),
    ("additionalDirectories",),
    ("permissions", "addDirs"),
    SETTINGS_KEYS,
    ("mulmoterminal", "addDirs"),
    ("extensions", "mulmoterminal", "additionalDirectories"),
]
_SETTINGS_MOVES: dict[Keys, Keys] = {
    ("deny",): ("permissions", "deny"),
    ("allow",): ("permissions", "allow"),
    ("ask",): ("permissions", "ask"),
    ("permissions", "claudeMdExcludes"): ("claudeMdExcludes",),
}


def config_findings(document: ConfigDocument) -> Iterator[Finding]:
    is_repo_json = os.path.basename(document.path) == "repo.json"
    # Other tools have a repo.json too.
    if is_repo_json and "mulmoterminal" not in document.text and "addDirs" not in document.text:
        return
    yield from _voiding_faults(document)
    yield from _misplaced_keys(document)
    if document.folders:
        yield from folder_findings(document, document.folders)
    if document.kind.role is Role.SETTINGS:
        yield from deny_findings(document)


def _voiding_faults(document: ConfigDocument) -> Iterator[Finding]:
    reader = "Claude Code" if document.kind.role is Role.SETTINGS else "MulmoTerminal"
    loss = ", deny rules included" if document.kind.role is Role.SETTINGS else ""
    for fault in document.file.faults:
        message = f"{fault.message} makes {reader} ignore this whole file{loss}."
        typed = document.text[fault.start : fault.end]
        fix = None
        if fault.is_removable:
            fix = Fix("Remove it", (Edit(fault.start, fault.end, ""),))
        elif "not an array" in fault.message and typed.startswith('"'):
            fix = Fix("Put it in an array", (Edit(fault.start, fault.end, f"[{typed}]"),))
        yield Finding(catalog.INVALID_CONFIG, fault.start, fault.end, message, ready(fix))


def _misplaced_keys(document: ConfigDocument) -> Iterator[Finding]:
    root, folders = document.file.root, document.folders
    if folders is None:
        if (node := root.get("addDirs")) and node.key:
            message = (
                "`addDirs` does nothing here. It belongs in a project's `.mulmoterminal.json`."
            )
            yield Finding(catalog.MISPLACED_KEY, node.key.start, node.key.end, message)
        return
    moves = {keys: folders.keys for keys in _FOLDER_KEYS if keys != folders.keys}
    if document.kind.role is Role.SETTINGS:
        moves |= _SETTINGS_MOVES
        if (node := root.get("mcpServers")) and node.key and node.children:
            message = (
                "`mcpServers` does nothing here. It belongs in `.mcp.json` or `~/.claude.json`."
            )
            yield Finding(catalog.MISPLACED_KEY, node.key.start, node.key.end, message)
    for wrong, right in moves.items():
        parent, node = root.get(*wrong[:-1]), root.get(*wrong)
        if parent and node and node.key:
            message = f"{_dotted(wrong)} does nothing here. The key is {_dotted(right)}."
            fixes = ready(_move(document.text, parent, node, right))
            yield Finding(catalog.MISPLACED_KEY, node.key.start, node.key.end, message, fixes)


def _dotted(keys: Keys) -> str:
    return code(".".join(keys))


def _move(text: str, parent: Node, node: Node, keys: Keys) -> Fix | None:
    values = [item.text for item in node.children if item.kind == "string"]
    if json_tree.fault(text) or node.kind != "array" or len(values) != len(node.children):
        return None
    without = apply_edits(text, [json_edits.remove(parent, node)])
    addition = json_edits.extend(without, keys, values)
    edit = addition and difference(text, apply_edits(without, [addition]))
    return edit and Fix(f"Move it to {_dotted(keys)}", (edit,))
