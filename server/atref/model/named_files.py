"""The files that instructions name without `@`, and the folders that such a name counts from."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple
from weakref import WeakKeyDictionary

from atref.claude import facts
from atref.claude.names import CLAUDE_FOLDER
from atref.claude.plugin_files import declared_plugin_at
from atref.claude.plugins import MANIFEST, is_skill
from atref.claude.roles import Reading, Role
from atref.files.paths import ancestors, extension, is_within, relative
from atref.model.documents import Document, TextDocument
from atref.model.memory_document import MemoryDocument
from atref.syntax import json_tree
from atref.syntax.named_paths import Markup, NamedPath, named_paths, paths_in_command
from atref.syntax.regex import lazy

# Source code and data can be imported too, and their text is not prose.
_PROSE = (".md", ".mdx", ".mdc", ".markdown", ".txt")
_COMMAND_KEYS = ("hooks", "subagentStatusLine", *facts.COMMAND_SETTINGS)
# The `apps/web/` of `apps/web/**/*.ts`.
_FIXED_FOLDERS = lazy(r"(?:[\w.@-]+/)+")


class Base(Enum):
    """Why a path may count from a folder. A folder that is several of these is the earliest."""

    PROJECT = auto()
    """The folder that the file belongs to, the start folder, or the repository's top."""
    PLUGIN = auto()
    SKILL = auto()
    FILE = auto()
    """The folder that holds the file."""
    AROUND = auto()
    """A folder between those, such as a package, or one that a rule's `paths` lead to."""


class NamedFile(NamedTuple):
    written: NamedPath
    target: str
    base: str
    """The folder from which the name leads there."""


class Place(NamedTuple):
    """A piece of text that may name a path."""

    readings: Sequence[NamedPath]
    found: NamedFile | None
    """What the longest reading that leads anywhere names, from the likeliest base."""


_bases: WeakKeyDictionary[Document, Mapping[str, Base]] = WeakKeyDictionary()


def places_in(document: Document, near: Sequence[int] | None = None) -> Iterator[Place]:
    """Yield every place, also in code, examples and history. The rules judge which ones count.

    With `near`, only the lines that hold one of those sorted offsets need be read.
    """
    references = document.scan.references if isinstance(document, TextDocument) else ()
    # An import can start where Markdown ends a run, as in `**@a.md**`.
    taken = {at for reference in references for at in range(reference.start, reference.end)}
    known: dict[tuple[str, Markup, str], NamedFile | None] = {}

    def first_named(written: NamedPath) -> NamedFile | None:
        key = written[2:]
        if key not in known:
            known[key] = next(files_named(document, written), None)
        named = known[key]
        return named and NamedFile(written, named.target, named.base)

    done = 0
    for readings in _readings(document, near):
        if readings[0].start >= done and readings[0].start not in taken:
            found = next(filter(None, map(first_named, readings)), None)
            done = found.written.end if found else done
            yield Place(readings, found)


def named_files(document: Document) -> list[NamedFile]:
    return [found for _, found in places_in(document) if found]


def files_named(document: Document, written: NamedPath) -> Iterator[NamedFile]:
    """Yield those of the `candidates` that exist."""
    disk = document.project.disk
    is_path = disk.exists if may_name_folder(written) else disk.is_file
    first = written.name.removeprefix("./").partition("/")[0]
    # Most words are no paths. A folder's listing says so without a question to the disk for each.
    is_plain = first not in ("", ".", "..", "~") and "%" not in first
    for base in bases_for(document, written):
        if is_plain and not disk.lookalikes(base, first):
            continue
        named = located(document, written, base)
        if is_path(named.target) and (named.target != named.base or written.markup is Markup.LINK):
            yield named


def may_name_folder(written: NamedPath) -> bool:
    """A bare word that happens to be the name of a folder is prose."""
    return "/" in written.name or bool(written.anchor) or written.markup is Markup.LINK


def candidates(document: Document, written: NamedPath) -> Iterator[NamedFile]:
    """Yield each path that a name may stand for, the likeliest first."""
    return (located(document, written, base) for base in bases_for(document, written))


def respelt(document: Document, written: NamedPath, target: str, base: str) -> str:
    """Spell the path from `base` to `target` as a replacement for the span of `written`."""
    if isinstance(document, TextDocument) and not written.anchor:
        name = document.name_for(target, written.name, base)
    elif written.name.startswith("~/"):
        name = document.project.in_full(target)
    else:
        name = relative(target, base)
        name = f"./{name}" if written.name.startswith("./") and name[:3] != "../" else name
    name += "/" if written.name.endswith("/") else ""
    if written.markup is Markup.LINK:
        # Between `<` and `>`, a space needs no escape.
        unsafe = "#%" if document.text.endswith("<", 0, written.start) else " ()#%"
        return "".join(f"%{ord(letter):02X}" if letter in unsafe else letter for letter in name)
    return name


def bases(document: Document) -> Mapping[str, Base]:
    """Return the folders that a writer may count from, the likeliest first."""
    if document not in _bases:
        _bases[document] = _find_bases(document)
    return _bases[document]


def home_of(document: Document) -> str | None:
    """Return the project folder that a file speaks of. A plugin's or the user's file has none."""
    if isinstance(document, MemoryDocument):
        return None if document.file.root.origin.is_personal else document.home
    is_typed = document.kind.reading is Reading.PROMPT
    return document.project.start if is_typed else document.kind.owner


def skill_of(document: Document) -> str | None:
    """Return the folder of the skill that a file is, or is bundled with."""
    return skill_around(document) if document.kind.role in (Role.SKILL, Role.BUNDLED) else None


def skill_around(document: Document) -> str | None:
    """Return the folder of the nearest skill that holds a file, whatever the file's role."""
    disk = document.project.disk
    above = ancestors(os.path.dirname(document.path))
    return next((up for up in above if is_skill(disk, up)), None)


def plugin_of(document: Document) -> str | None:
    """Return the plugin that a file is part of, also through a link, or whose memory it is."""
    disk, home, plugin = document.project.disk, home_of(document), document.kind.plugin
    real = disk.real(document.path)
    if home and document.kind.reading is Reading.MEMORY:
        return home if disk.is_file(os.path.join(home, MANIFEST)) else plugin
    if home and not plugin and not is_within(real, os.path.join(disk.real(home), CLAUDE_FOLDER)):
        return disk.remember(declared_plugin_at, os.path.dirname(real))
    return plugin


def is_markdown(document: Document) -> bool:
    return extension(document.path) in _PROSE


def _readings(document: Document, near: Sequence[int] | None) -> Iterable[list[NamedPath]]:
    text, role = document.text, document.kind.role
    if role in (Role.SETTINGS, Role.PLUGIN_CONFIG):
        commands = _commands_in(json_tree.parse(text))
        spans = sorted((command.start + 1, command.end - 1) for command in commands)
        return [readings for span in spans for readings in paths_in_command(text, *span)]
    runs_commands = role in (Role.COMMAND, Role.SKILL)
    return named_paths(text, runs_commands, near) if is_markdown(document) else ()


def _commands_in(settings: json_tree.Node) -> Iterator[json_tree.Node]:
    """Yield the strings under `command` and `args` of each hook, status line and picker."""
    pending = list(filter(None, map(settings.get, _COMMAND_KEYS)))
    while pending:
        node = pending.pop()
        pending += node.children
        if (command := node.get("command")) and command.kind == "string":
            yield from (command, *node.strings("args"))


def located(document: Document, written: NamedPath, base: str) -> NamedFile:
    name = written.name
    if written.markup is Markup.LINK and "%" in name:
        from urllib.parse import unquote

        name = unquote(name)
    return NamedFile(written, document.project.locate(name, base), base)


def bases_for(document: Document, written: NamedPath) -> Sequence[str]:
    is_run = written.markup in (Markup.SCRIPT, Markup.ARGUMENT)
    if not (written.anchor or is_run or written.name.startswith(("~/", "../"))):
        return list(bases(document))
    project, home = document.project, home_of(document)
    tops: list[str | None]
    if written.anchor == "/" and is_run:
        tops = [os.path.abspath(os.sep)]
    elif written.anchor == "/":
        tops = [project.git_root, home, project.start] if home else [document.kind.plugin]
    elif written.anchor == "CLAUDE_PROJECT_DIR":
        tops = [home, project.start] if home else []
    elif written.anchor == "CLAUDE_PLUGIN_ROOT":
        tops = [plugin_of(document)]
    elif written.anchor == "CLAUDE_SKILL_DIR":
        tops = [skill_of(document)]
    elif written.anchor == "baseDir":
        tops = [skill_of(document), document.kind.plugin]
    elif written.anchor:
        tops = []
    elif written.name.startswith("~/"):
        tops = [project.user.home]
    elif is_run:
        # The shell is in the folder where Claude Code was started.
        tops = [home or (project.start if document.kind.plugin == project.start else None)]
    else:
        # From one of the many folders around, such a path would lead somewhere by chance.
        own = [os.path.dirname(path) for path in (project.disk.real(document.path), document.path)]
        tops = [*own, skill_of(document), None if written.markup is Markup.LINK else home]
    return list(dict.fromkeys(filter(None, tops)))


def _find_bases(document: Document) -> dict[str, Base]:
    project, plugin, home = document.project, document.kind.plugin, home_of(document)
    if document.kind.reading is Reading.PROMPT:
        return {project.start: Base.PROJECT}
    real = os.path.dirname(project.disk.real(document.path))
    # A linked file is read under one name, and was written under the other.
    own = [real, os.path.dirname(document.path)]
    tops = [home] if document.is_shipped else [home, project.start, project.git_root]
    if home:
        top = home if document.is_shipped else project.git_root or project.start
    else:
        top = (project.git_root or plugin) if plugin else project.user.config_folder
    around = [up for folder in own for up in ancestors(folder) if top and is_within(up, top)]
    ranked: list[tuple[Base, Sequence[str | None]]] = [
        (Base.FILE, own),
        (Base.SKILL, [skill_of(document)]),
        (Base.PLUGIN, [plugin]),
        (Base.PROJECT, tops if home else []),
    ]
    found = {folder: base for base, folders in ranked for folder in folders if folder}
    for folder in (*around, *_scoped_folders(document)):
        found.setdefault(folder, Base.AROUND)
    return found


def _scoped_folders(document: Document) -> Iterator[str]:
    """A rule for `apps/web/src/**` may count from `apps/web` or `apps/web/src`."""
    if isinstance(document, MemoryDocument) and document.kind.role is Role.RULE:
        for pattern in document.file.parsed.path_patterns:
            if fixed := _FIXED_FOLDERS.match(f"{pattern}/"):
                folder = document.project.locate(fixed[0], document.home)
                yield from (up for up in ancestors(folder) if is_within(up, document.home))
