"""What an entry of `addDirs` or `additionalDirectories` opens."""

import os
from collections.abc import Iterable, Iterator

from atref.claude.folders import FolderEntry, FolderList, Verdict, mulmoterminal_lists, winning_list
from atref.features.hover_text import Hover
from atref.features.navigation import entry_at
from atref.features.preview import preview, why_withheld
from atref.files.paths import is_within
from atref.model.documents import ConfigDocument
from atref.rules.finding import Finding
from atref.syntax.quoting import code


def folder_hover(
    document: ConfigDocument, offset: int, findings: Iterable[Finding] = ()
) -> Hover | None:
    """Of the `findings`, those on the entry are told."""
    entry = entry_at(document, offset)
    if not entry or not document.folders:
        return None
    project = document.project
    told = [each.message for each in findings if each.start == entry.node.start]
    parts = [code(project.in_full(entry.path)), *told, *_state(document, document.folders, entry)]
    if entry.verdict is not Verdict.MISSING and not project.breadth(entry.path):
        listing = "\n".join(sorted(project.disk.names(entry.path), key=str.casefold))
        parts.append(why_withheld(document, entry.path) or preview(listing))
    parts.append(f"Start folder: {code(project.in_full(project.start))}")
    return Hover(entry.node.start, entry.node.end, "\n\n".join(parts))


def _state(document: ConfigDocument, folders: FolderList, entry: FolderEntry) -> Iterator[str]:
    project = document.project
    if entry.verdict is not Verdict.ADDED:
        return
    winner = winning_list(mulmoterminal_lists(project.disk, project.start))
    if document.file.faults:
        yield "**Not added:** a mistake voids this whole file."
    elif folders.is_mulmoterminal and winner and winner.file.path != document.path:
        yield f"**Not added:** the list in {code(project.shorten(winner.file.path))} wins."
    elif any(each.path == entry.path and each.awaits_trust for each in project.added_folders):
        yield "**Added** once the project is trusted in Claude Code."
    else:
        yield "**Added** for Claude's tools."
    written = entry.node.text.strip()
    is_committed = document.kind.owner and ".local." not in os.path.basename(document.path)
    leaves = project.git_root and not is_within(entry.path, project.git_root)
    if is_committed and written.startswith("..") and leaves:
        yield "In a worktree this relative path points elsewhere."
