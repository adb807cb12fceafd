"""The import graph: which memory files load, through what, and which imports do not."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from atref.claude import facts
from atref.claude.memory_files import (
    Candidate,
    Origin,
    agents_candidates,
    patterns_match,
    personal_candidates,
    project_candidates,
)
from atref.claude.project import Project
from atref.files.paths import ancestors, extension, is_within, relative
from atref.files.system import Kind
from atref.model.outcome import Link, Loaded, Reason, Skipped
from atref.model.parsed import Parsed, parsed_memory

_HEAD_BYTES = 256
_NOT_A_FILE = {
    Kind.MISSING: Reason.MISSING,
    Kind.FOLDER: Reason.FOLDER,
    Kind.SPECIAL: Reason.SPECIAL,
}


@dataclass(eq=False)
class MemoryFile:
    path: str
    real: str
    parsed: Parsed
    root: Candidate
    parent: "MemoryFile | None" = None
    links: list[Link] = field(default_factory=list)
    children: dict[int, "MemoryFile"] = field(default_factory=dict)
    """The files first reached from this one, by the offset of their `@`."""

    @cached_property
    def chain(self) -> tuple["MemoryFile", ...]:
        """The files from the root down to this one."""
        return (*self.parent.chain, self) if self.parent else (self,)

    @property
    def patterns(self) -> tuple[str, ...]:
        """If there are any, the file waits until a matching file is in play."""
        return self.parsed.path_patterns if self.root.is_rule else ()

    def family(self) -> Iterator["MemoryFile"]:
        """This file and all that it brings in."""
        yield self
        for child in self.children.values():
            yield from child.family()


class Memory:
    """The files read at launch or, given that `launch`, those that are read later on."""

    def __init__(self, project: Project, launch: "Memory | None" = None) -> None:
        self.project = project
        self.launch = launch
        self.files: dict[str, MemoryFile] = {}
        """By real path, in the order of loading."""
        self.refused: dict[str, Skipped] = {}
        """Memory files, not imports, that are there and do not load."""

    def find(self, real: str) -> MemoryFile | None:
        return self.files.get(real) or (self.launch.find(real) if self.launch else None)

    def unconditional(self) -> list[MemoryFile]:
        return [file for file in self.files.values() if not file.patterns]

    def add(self, candidate: Candidate) -> None:
        """Read a memory file, if it is there and may load, and follow its imports."""
        disk, path = self.project.disk, candidate.path
        if not disk.exists(path):
            return
        real = disk.real(path)
        refusal = self._refusal(path, candidate.origin, may_be_outside=True)
        if candidate.is_rule and not refusal:
            owner = candidate.owner
            if real != os.path.normpath(os.path.join(disk.real(owner), relative(path, owner))):
                refusal = self._import_refusal(real, candidate.origin)
        if refusal:
            self.refused[path] = refusal
        elif not self.find(real):
            self.follow(real if candidate.is_rule else path, candidate)

    def follow(self, path: str, root: Candidate, parent: MemoryFile | None = None) -> MemoryFile:
        disk = self.project.disk
        real = disk.real(path)
        file = MemoryFile(path, real, parsed_memory(disk, real), root, parent)
        self.files[real] = file
        folder = os.path.dirname(real)
        for reference in file.parsed.imports.references:
            outcome = self.judge(file, self.project.locate(reference.name, folder))
            file.links.append(Link(reference, outcome))
            if isinstance(outcome, Loaded) and not self.find(disk.real(outcome.path)):
                file.children[reference.start] = self.follow(outcome.path, root, file)
        return file

    def judge(self, importer: MemoryFile, path: str) -> Loaded | Skipped:
        """What comes of importing `path` in `importer`."""
        if refusal := self._import_refusal(path, importer.root.origin):
            return refusal
        if len(importer.chain) > facts.MAX_HOPS and not self.find(self.project.disk.real(path)):
            return Skipped(Reason.TOO_DEEP, path)
        return Loaded(path)

    def _import_refusal(self, path: str, origin: Origin) -> Skipped | None:
        """A rule that is a link is judged as an import of its real path."""
        if self.project.disk.is_file(path) and extension(path) not in _IMPORTABLE:
            return Skipped(Reason.TEXT_TYPE, path)
        return self._refusal(path, origin, may_be_outside=False)

    def _refusal(self, path: str, origin: Origin, may_be_outside: bool) -> Skipped | None:
        project = self.project
        entry = project.disk.entry(path)
        if entry.kind is not Kind.FILE:
            return Skipped(_NOT_A_FILE[entry.kind], path)
        if origin is not Origin.MANAGED and (setting := project.settings.exclusion(path)):
            return Skipped(Reason.EXCLUDED, path, setting)
        if not origin.is_personal:
            if setting := project.deny.denial(path, entry.real):
                return Skipped(Reason.DENIED, path, setting)
            is_inside = is_within(path, project.start) and is_within(entry.real, project.start)
            if not (may_be_outside or is_inside):
                if self.launch:
                    return Skipped(Reason.OUTSIDE_NESTED, path)
                if not project.state.approves_outside_imports:
                    return Skipped(Reason.UNAPPROVED, path)
        if entry.size > facts.MAX_IMPORT_BYTES:
            return Skipped(Reason.TOO_LARGE_IMPORT, path)
        return self._lack_of_content(path, entry.real)

    def _lack_of_content(self, path: str, real: str) -> Skipped | None:
        # Completion asks this of every item, and the first character nearly always tells.
        head = self.project.disk.text(path, _HEAD_BYTES)
        if head is None:
            return Skipped(Reason.UNREADABLE, path)
        if head[:_HEAD_BYTES].lstrip()[:1] not in "<-\ufeff":
            return None
        is_blank = parsed_memory(self.project.disk, real).is_blank
        return Skipped(Reason.EMPTY, path) if is_blank else None

    def along_with(self, path: str) -> list[MemoryFile]:
        """What is added to launch memory when a file is mentioned."""
        project, start = self.project, self.project.start
        if not (
            _is_working_path(project, path) and _is_working_path(project, project.disk.real(path))
        ):
            return []
        later = _LaterMemory(project, launch=self)
        if is_within(path, start):
            between = [up for up in ancestors(os.path.dirname(path)) if len(up) > len(start)]
            for folder in reversed(between):
                for candidate in project_candidates(project.disk, folder):
                    later.add(candidate)
        always = later.unconditional()
        matching = [
            file
            for file in (*self._waiting, *later.files.values())
            if file.patterns and patterns_match(file.patterns, file.root.owner, path)
        ]
        fresh = {file.real: file for file in (*matching, *always)}
        return [
            file
            for real, file in fresh.items()
            if real not in self.files or self.files[real].patterns
        ]

    @cached_property
    def _waiting(self) -> list[MemoryFile]:
        """Rules with `paths` are read anew on a mention, and those of added folders not at all."""
        later = _LaterMemory(self.project, launch=self)
        for file in self.files.values():
            if file.patterns and is_within(self.project.start, file.root.owner):
                later.add(file.root)
        return [file for file in later.files.values() if file.patterns]


class _LaterMemory(Memory):
    """Reads files of the launch again, as Claude Code does, and so counts their hops anew."""

    def find(self, real: str) -> MemoryFile | None:
        return self.files.get(real)


def _is_working_path(project: Project, path: str) -> bool:
    added = [folder.path for folder in project.added_folders if not folder.awaits_trust]
    folders = [project.start, *added, *map(project.disk.real, added)]
    return any(is_within(path, folder) for folder in folders)


_IMPORTABLE = facts.IMPORTED_EXTENSIONS | {""}


def launch_memory(project: Project) -> Memory:
    disk, user, start = project.disk, project.user, project.start
    candidates = [
        *personal_candidates(disk, user.managed_folder, Origin.MANAGED, start),
        *personal_candidates(disk, user.config_folder, Origin.USER, start),
    ]
    folders = [*ancestors(start)][-2::-1] or [start]
    for folder in folders:
        found = _without_duplicates(project, project_candidates(disk, folder))
        if folder == user.home != start:
            # `~/.claude` is no project's, even once `CLAUDE_CONFIG_DIR` has moved the user's files.
            found = [each for each in found if os.path.dirname(each.path) == folder]
        candidates += found
    if project.reads_added_memory:
        for added in project.added_folders:
            candidates += project_candidates(disk, added.path) if added.is_flag else []
    memory = Memory(project)
    for candidate in candidates:
        memory.add(candidate)
    if not _has_project_memory(memory, candidates):
        for folder in folders:
            for candidate in _without_duplicates(project, agents_candidates(folder)):
                memory.add(candidate)
    return memory


def _has_project_memory(memory: Memory, candidates: list[Candidate]) -> bool:
    """A project's CLAUDE file counts even when the user's own brought it in first."""
    return any(not file.root.origin.is_personal for file in memory.unconditional()) or any(
        memory.find(memory.project.disk.real(each.path))
        for each in candidates
        if not (each.origin.is_personal or each.is_rule)
    )


def _without_duplicates(project: Project, candidates: list[Candidate]) -> list[Candidate]:
    """A worktree inside its main checkout has its own copy of each committed file."""
    folder, main, worktree = candidates[0].owner, project.main_checkout, project.git_root
    if main and worktree and is_within(folder, main) and not is_within(folder, worktree):
        return [candidate for candidate in candidates if candidate.origin is Origin.LOCAL]
    return candidates
