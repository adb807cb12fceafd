"""Fixes that make a reference load the file that was meant."""

import os
import re
from collections.abc import Iterator

from atref.claude.sensitive import is_sensitive
from atref.files.paths import is_within, relative, slashed
from atref.model.documents import MemoryDocument, TextDocument
from atref.model.outcome import Loaded
from atref.rules.finding import FileFinder, Fix, nearest
from atref.syntax import globs
from atref.syntax.edits import Edit
from atref.syntax.intended_paths import IntendedPath, stands_alone
from atref.syntax.lines import line_around, newline_of
from atref.syntax.quoting import code, counted
from atref.syntax.reference import MarkdownContext, Region
from atref.syntax.rewrite import takes, write_reference

MAX_SPELT_OUT = 50
_MAX_GUESSES = 3
_SKILL_FOLDER = "${CLAUDE_SKILL_DIR}"
_PLUGIN_FOLDER = "${CLAUDE_PLUGIN_ROOT}"
_TAG_LINE_END = re.compile(r">[ \t]*(?=\r|\n)")
_CLOSING_TAG_LINE = re.compile(r"(?<=[\r\n])[ \t]*</")
_FENCE = re.compile(r"`{3,}|~{3,}")
_REACH = 20_000


def best_name(document: TextDocument, intended: IntendedPath, target: str) -> str:
    """The reading's own path if that is right, else the plainest way to the target."""
    if document.locate(intended.path) == target:
        return intended.path
    for variable in (_SKILL_FOLDER, _PLUGIN_FOLDER):
        if variable in document.variables and is_within(target, document.variables[variable]):
            return document.name_for(target, like=variable)
    is_root_relative = intended.path.startswith("/") and is_within(target, document.project.start)
    return document.name_for(target, like="" if is_root_relative else intended.path)


def written(document: TextDocument, intended: IntendedPath, name: str) -> str:
    keeps_range = not isinstance(document, MemoryDocument) or not intended.fragment.startswith("#L")
    return "@" + document.spell(name + intended.fragment * keeps_range)


def rewrite(
    document: TextDocument, intended: IntendedPath, target: str, is_sure: bool
) -> Iterator[Fix]:
    name = best_name(document, intended, target)
    text, new = document.text, written(document, intended, name)
    is_safe = is_sure and _is_harmless(document, target, is_redirected=name != intended.path)
    if edit := write_reference(document.dialect, text, intended.start, intended.end, new, name):
        is_padding = new == text[intended.start : intended.end]
        title = f"Put spaces around {code(new)}" if is_padding else f"Write {code(new)}"
        yield Fix(title, (edit,), is_safe)
        return
    # Emphasis splits the path, but a list item is also searched raw.
    start, end = line_around(text, intended.start)
    item = f"- {text[start : intended.start].lstrip()}"
    if item[2:3] not in ("#", ">", "|"):
        line = item + new + text[intended.end : end]
        if edit := write_reference(document.dialect, line, len(item), len(item + new), new, name):
            new_line = line[: edit.start] + edit.text + line[edit.end :]
            is_alone = stands_alone(text, intended.start, intended.end)
            yield Fix("Make it a list item", (Edit(start, end, new_line),), is_safe and is_alone)


def _is_harmless(document: TextDocument, target: str, is_redirected: bool) -> bool:
    project = document.project
    real = project.disk.real(target)
    if is_sensitive(target, real) or not isinstance(document.judge(target), Loaded):
        return False
    # A nested project's path that exists only further up is more likely a coincidence.
    home = document.file.root.owner if isinstance(document, MemoryDocument) else project.start
    return not is_redirected or is_within(real, project.disk.real(home))


def guesses(document: TextDocument, intended: IntendedPath, find: FileFinder) -> Iterator[Fix]:
    """For a file that is not there: one of that name elsewhere, or of a like name beside it."""
    disk, path = document.project.disk, document.locate(intended.path)
    folder, name = os.path.split(path)
    moved = sorted(
        find(document.project.start, name),
        key=lambda other: (not slashed(other).endswith(intended.path.lstrip(".")), len(other)),
    )[:_MAX_GUESSES]
    like = nearest(name, disk.names(folder), cutoff=0.75)
    for target in dict.fromkeys([*moved, *([os.path.join(folder, like)] if like else [])]):
        if target != document.path and isinstance(document.judge(target), Loaded):
            yield from rewrite(document, intended, target, is_sure=False)


def spell_out(document: TextDocument, intended: IntendedPath, pattern: str) -> Iterator[Fix]:
    """One reference for each file that a glob covers."""
    disk = document.project.disk
    found = [
        path
        for glob in globs.expand_braces(slashed(document.locate(pattern)))[:MAX_SPELT_OUT]
        for path in _matching_files(document, glob)
        if isinstance(document.judge(path), Loaded) and not is_sensitive(path, disk.real(path))
    ]
    names = [document.name_for(path, like=intended.path) for path in dict.fromkeys(found)]
    spelt = [
        "@" + document.spell(n)
        for n in names
        if takes(document.dialect, "@" + document.spell(n), 0, n)
    ]
    if not 0 < len(spelt) <= MAX_SPELT_OUT:
        return
    text = document.text
    prefix = text[line_around(text, intended.start)[0] : intended.start]
    if stands_alone(text, intended.start, intended.end):
        new = (newline_of(text) + prefix).join(spelt)
    else:
        after = text[intended.end : intended.end + 1]
        new = " " * bool(prefix[-1:].strip()) + " ".join(spelt) + " " * bool(after.strip())
    title = f"Write one {document.dialect.noun} for each of {counted(len(spelt), 'file')}"
    yield Fix(title, (Edit(intended.start, intended.end, new),))


def _matching_files(document: TextDocument, glob: str) -> Iterator[str]:
    disk = document.project.disk
    top = os.path.normpath(os.path.dirname(re.split(r"[*?]", glob)[0]))
    rest, folders = relative(glob, slashed(top)), [top]
    for folder in folders:
        for name in sorted(disk.names(folder)):
            path = os.path.join(folder, name)
            if disk.is_file(path) and globs.matches(rest, relative(path, top)):
                yield path
            elif "/" in rest and disk.is_folder(path) and len(folders) < MAX_SPELT_OUT * 4:
                folders.append(path)


def uncover(
    document: TextDocument, intended: IntendedPath, region: Region, target: str
) -> Iterator[Fix]:
    """End the Markdown construct that swallows an import."""
    text, newline = document.text, newline_of(document.text)
    line_start = line_around(text, intended.start)[0]
    if line_start <= region.start:
        return
    if region.context is MarkdownContext.HTML:
        floor = max(region.start, line_start - _REACH)
        tags = [tag.end() for tag in _TAG_LINE_END.finditer(text, floor, line_start)]
        closing = _CLOSING_TAG_LINE.search(
            text, intended.end, min(region.end, intended.end + _REACH)
        )
        after_tag = text[tags[-1] : line_start + 4].lstrip("\r\n") if tags else "\t"
        # Behind a blank line, indented text would turn into code.
        if not after_tag.startswith(("    ", "\t")):
            breaks = [tags[-1], *([closing.start()] if closing else [])]
            edits = tuple(Edit(offset, offset, newline) for offset in breaks)
            is_safe = _is_harmless(document, target, is_redirected=False)
            yield Fix("Add blank lines inside the tags", edits, is_safe)
    elif region.context is not MarkdownContext.LINK:
        fence = (
            _FENCE.search(text, region.start)
            if region.context is MarkdownContext.OPEN_FENCE
            else None
        )
        closer = fence[0] if fence else "-->"
        edit = Edit(line_start, line_start, closer + newline)
        yield Fix(f"Close it with {code(closer)} before this line", (edit,))
