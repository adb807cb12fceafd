"""Findings on the entries of `addDirs` and `additionalDirectories`."""

import os
import re
from collections.abc import Iterator

from atref.claude.facts import MAX_MULMOTERMINAL_FOLDERS
from atref.claude.folders import FolderEntry, FolderList, Verdict
from atref.files.paths import is_within, relative, slashed
from atref.model.documents import ConfigDocument
from atref.rules import catalog
from atref.rules.finding import Effect, FileFinder, Finding, Fix, nearest, ready
from atref.syntax import json_edits
from atref.syntax.edits import Edit
from atref.syntax.json_tree import Node
from atref.syntax.quoting import code

_HOME = re.compile(r"(?:~|\$HOME|\$\{HOME\})(?=/|$)")


def folder_findings(document: ConfigDocument, folders: FolderList) -> Iterator[Finding]:
    project, array = document.project, document.file.root.get(*folders.keys)
    if array is None:
        return
    if folders.is_mulmoterminal:
        yield from _wrong_types(document, array)
    for entry in folders.entries(project.disk, project.start, project.user.home):
        written = entry.node.text.strip()
        # In the user's settings a relative entry means something else in each project.
        if document.kind.owner or os.path.isabs(written) or written.startswith(("~", "$")):
            yield from _entry_findings(document, folders, array, entry)


def _wrong_types(document: ConfigDocument, array: Node) -> Iterator[Finding]:
    if array.kind != "array":
        typed = document.text[array.start : array.end]
        fix = Fix("Put it in an array", (Edit(array.start, array.end, f"[{typed}]"),))
        message = "`addDirs` must be an array, so MulmoTerminal adds no folder."
        fixes = ready(fix if array.kind == "string" else None)
        yield Finding(catalog.INVALID_CONFIG, array.start, array.end, message, fixes)
        return
    for item in array.children:
        if item.kind != "string":
            message = "MulmoTerminal drops an entry that is not a string."
            fixes = ready(Fix("Remove it", (json_edits.remove(array, item),)))
            yield Finding(catalog.INVALID_CONFIG, item.start, item.end, message, fixes)


def _entry_findings(
    document: ConfigDocument, folders: FolderList, array: Node, entry: FolderEntry
) -> Iterator[Finding]:
    project, node, verdict = document.project, entry.node, entry.verdict
    span, is_projects = (node.start, node.end), document.kind.owner is not None

    def removal(is_safe: bool) -> list[Fix]:
        is_valid = not document.file.faults
        return [Fix("Remove the entry", (json_edits.remove(array, node),), is_safe)] * is_valid

    if verdict is Verdict.MISSING:

        def fixes(_: FileFinder) -> Iterator[Fix]:
            for written in _replacements(document, folders, entry):
                new = json_edits.quote(written)
                yield Fix(f"Write {code(new)}", (Edit(*span, new),))
            yield from removal(is_safe=False)

        message = f"{_why_missing(document, folders, entry)}"
        yield Finding(catalog.MISSING_DIRECTORY, *span, message, fixes, effect=Effect.NOT_ADDED)
    elif verdict is Verdict.SURPLUS:
        message = f"MulmoTerminal keeps the first {MAX_MULMOTERMINAL_FOLDERS} folders."
        yield Finding(catalog.TOO_MANY_DIRECTORIES, *span, message, effect=Effect.NOT_ADDED)
    elif verdict is Verdict.REPEATED or (
        verdict in (Verdict.START, Verdict.INSIDE) and is_projects
    ):
        cause = "repeats an earlier one" if verdict is Verdict.REPEATED else "is inside the project"
        message = f"This entry {cause}, so it adds nothing."
        # MulmoTerminal passes an inner folder on as a flag, which may bring its skills.
        is_idle = verdict is Verdict.REPEATED or not folders.is_mulmoterminal
        is_safe = is_idle or entry.path == project.start
        yield Finding(catalog.REDUNDANT_DIRECTORY, *span, message, lambda _: removal(is_safe))
    elif (breadth := project.breadth(entry.path)) and (
        is_projects or is_within(project.user.home, project.disk.real(entry.path))
    ):
        message = f"This opens {breadth} to Claude's tools. Name the folders that are needed."
        yield Finding(catalog.BROAD_DIRECTORY, *span, message)


def _why_missing(document: ConfigDocument, folders: FolderList, entry: FolderEntry) -> str:
    project, written = document.project, entry.node.text.strip()
    shown = code(slashed(entry.path))
    if project.disk.exists(entry.path):
        return f"{shown} is not a folder."
    message = f"no folder is at {shown}."
    if written.startswith("~") and folders.is_mulmoterminal:
        return f"{message} MulmoTerminal does not expand `~`."
    if "$" in written or "*" in written:
        return f"{message} Variables and globs are not expanded."
    if _from_main_checkout(document, folders, entry):
        return f"{message} The entry breaks only in this worktree; it works in the main checkout."
    worktrees = os.path.join(project.user.mulmoterminal_folder, "worktrees")
    if written.startswith("..") and is_within(project.start, project.disk.real(worktrees)):
        return f"{message} This is a worktree, where a committed `../` path points elsewhere."
    return message


def _from_main_checkout(
    document: ConfigDocument, folders: FolderList, entry: FolderEntry
) -> str | None:
    project = document.project
    if not project.git_root or not project.main_checkout:
        return None
    twin = os.path.join(project.main_checkout, relative(project.start, project.git_root))
    path = folders.locate(entry.node.text, twin, project.user.home)
    return path if project.disk.is_folder(path) else None


def _replacements(document: ConfigDocument, folders: FolderList, entry: FolderEntry) -> list[str]:
    project, written = document.project, entry.node.text.strip()
    disk, home = project.disk, project.user.home
    plain = written.strip("\"'").replace("\\ ", " ").replace("\\", "/")
    plain = _HOME.sub(lambda _: slashed(home) if folders.is_mulmoterminal else "~", plain, count=1)
    parent, name = os.path.split(folders.locate(plain, project.start, home))
    siblings = [each for each in disk.names(parent) if disk.is_folder(os.path.join(parent, each))]
    like = nearest(name, siblings)
    head = plain.rstrip("/").rpartition("/")
    guesses = [
        plain,
        slashed(_from_main_checkout(document, folders, entry) or plain),
        head[0] if disk.is_file(entry.path) or name.strip("*") == "" else plain,
        head[0] + head[1] + like if like else plain,
        plain.removeprefix("../"),
    ]
    located = {guess: folders.locate(guess, project.start, home) for guess in guesses}
    return [
        guess
        for guess, path in located.items()
        if disk.is_folder(path) and path != project.start and not project.breadth(path)
    ]
