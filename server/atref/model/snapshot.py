"""From a path to its document, with the right start folder and settings."""

import os
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from atref.claude.config_file import read_json, read_settings
from atref.claude.file_kinds import FileKind, Role, kind_of
from atref.claude.memory_files import Candidate, Origin, project_candidates
from atref.claude.project import Project
from atref.claude.user import User
from atref.files.disk import Disk
from atref.files.git import git_root
from atref.files.paths import ancestors, is_within
from atref.model.documents import (
    ConfigDocument,
    Document,
    MemoryDocument,
    OptionsDocument,
    PromptDocument,
)
from atref.model.memory import Memory, launch_memory
from atref.model.options import OPTIONS_FILE, Options, parse_toml
from atref.model.server_access import ServerAccess

_CONFIGS = (Role.SETTINGS, Role.MULMOTERMINAL, Role.MULMOTERMINAL_GLOBAL)
_TEMPLATES = (Role.COMMAND, Role.SKILL, Role.SUBAGENT)
_PROMPTS = (Role.DRAFT, Role.PROMPT, *_TEMPLATES)
IMPORTED = FileKind(Role.MEMORY)


@dataclass
class Setup:
    """What an editor or the command line says. It outlives any one `World`."""

    user: User
    servers: ServerAccess
    working_folder: str
    folders: Sequence[str] = ()
    """Workspace folders or folder arguments, as real paths."""
    start_dir: str | None = None
    add_dirs: Sequence[str] = ()
    editor_settings: dict[str | None, Mapping[str, Any]] = field(default_factory=dict)
    """By workspace folder; under None, for any other."""
    open_files: Container[str] | None = None
    """If given, only these may start an MCP server."""
    importers: dict[str, str] = field(default_factory=dict)
    """For a real path, a nested memory file that was last seen to bring it in."""


class Snapshot:
    """All answers come from one look at the disk. Make a new one after any change."""

    def __init__(self, setup: Setup, disk: Disk | None = None) -> None:
        self.setup = setup
        self.disk = disk or Disk()
        self._projects: dict[tuple[str, ...], Project] = {}
        self._launches: dict[Project, Memory] = {}
        self._nested: dict[tuple[Project, str], Memory] = {}
        self._option_files: dict[str, Options | None] = {}

    def document(self, path: str) -> Document | None:
        """None for a file that Claude Code gives no meaning."""
        disk = self.disk
        if os.path.basename(path) == OPTIONS_FILE and (text := disk.text(path)) is not None:
            return OptionsDocument(path, text, self.project_for(path), IMPORTED)
        kind = kind_of(disk, self.setup.user, path)
        if not kind and any(each.lists("prompts", path) for each in self.options(path)):
            kind = FileKind(Role.PROMPT)
        if not disk.is_file(path):
            return None
        project = self.project_for(path, kind)
        if kind and kind.role in _CONFIGS:
            file = (read_settings if kind.role is Role.SETTINGS else read_json)(disk, path)
            return file and ConfigDocument(file, project, kind)
        if kind and kind.role in _PROMPTS:
            return self.prompt(path, disk.text(path) or "", project, kind)
        return self._memory_document(path, project, kind)

    def prompt(self, path: str, text: str, project: Project, kind: FileKind) -> PromptDocument:
        may_connect = self.setup.open_files is None or path in self.setup.open_files
        return PromptDocument(path, text, project, kind, self.setup.servers, may_connect)

    def launch(self, project: Project) -> Memory:
        if project not in self._launches:
            self._launches[project] = launch_memory(project)
        return self._launches[project]

    def project_at(self, start: str, sources: Sequence[Options] = ()) -> Project:
        user = self.setup.user
        added = [folder for each in sources for folder in each.folders("addDirs", user.home)]
        key = (start, *self.setup.add_dirs, *added)
        if key not in self._projects:
            self._projects[key] = Project(self.disk, user, start, key[1:])
        return self._projects[key]

    def project_of_folder(self, folder: str) -> Project:
        """The project of a workspace folder, or of a folder on the command line."""
        sources = self._options_in(folder, folder)
        return self.project_at(self._chosen_start(folder, sources) or folder, sources)

    def project_for(self, path: str, kind: FileKind | None = None) -> Project:
        root, sources = self.root_of(path, kind), self.options(path, kind)
        chosen = self._chosen_start(root, sources)
        if kind and kind.owner and kind.role in (*_CONFIGS, *_TEMPLATES):
            serves_chosen = kind.role in _TEMPLATES and chosen and is_within(chosen, kind.owner)
            if not serves_chosen:
                return self.project_at(kind.owner, sources)
        return self.project_at(chosen or root, sources)

    def root_of(self, path: str, kind: FileKind | None = None) -> str:
        """The workspace folder that a file goes with, or what stands in for one."""
        setup = self.setup
        holding = [folder for folder in setup.folders if is_within(path, folder)]
        if holding and not (kind and kind.role is Role.DRAFT):
            return max(holding, key=len)
        is_personal = kind and not kind.owner and kind.role is not Role.PROMPT
        if is_personal and not (kind and kind.plugin):
            in_use = (each for each in setup.folders if is_within(setup.working_folder, each))
            return next(in_use, setup.folders[0] if setup.folders else setup.working_folder)
        for folder in setup.folders:
            if self.launch(self.project_of_folder(folder)).find(self.disk.real(path)):
                return folder
        owner = (kind and (kind.owner or kind.plugin)) or os.path.dirname(path)
        is_prompt = kind and kind.role is Role.PROMPT
        last_resort = setup.folders[0] if is_prompt and setup.folders else owner
        return git_root(self.disk, owner) or self._nearest_project(owner) or last_resort

    def _nearest_project(self, folder: str) -> str | None:
        for up in ancestors(folder):
            if is_within(self.setup.user.home, up):
                break
            if any(self.disk.exists(os.path.join(up, name)) for name in ("CLAUDE.md", ".claude")):
                return up
        return None

    def options(self, path: str, kind: FileKind | None = None) -> list[Options]:
        """The settings for a file, weakest first: the nearest `.atref.toml`, then the editor's."""
        root = self.root_of(path, kind)
        return self._options_in(os.path.dirname(path) if is_within(path, root) else root, root)

    def _options_in(self, folder: str, root: str) -> list[Options]:
        settings = self.setup.editor_settings
        editor = Options(root, settings.get(root, settings.get(None, {})))
        return [file, editor] if (file := self._options_file(folder)) else [editor]

    def _options_file(self, folder: str) -> Options | None:
        if folder not in self._option_files:
            path, parent = os.path.join(folder, OPTIONS_FILE), os.path.dirname(folder)
            found = None
            if (text := self.disk.text(path)) is not None:
                values = parse_toml(path, text)
                found = Options(folder, {} if isinstance(values, str) else values)
            elif parent != folder and not self.disk.exists(os.path.join(folder, ".git")):
                found = self._options_file(parent)
            self._option_files[folder] = found
        return self._option_files[folder]

    def _chosen_start(self, root: str, sources: Sequence[Options]) -> str | None:
        if self.setup.start_dir:
            return self.setup.start_dir
        for source in reversed(sources):
            for start in source.folders("startDir", self.setup.user.home):
                # A repository can write this setting, so it cannot lead out of the repository.
                bounds = git_root(self.disk, source.folder) or source.folder
                if self.disk.is_folder(start) and is_within(self.disk.real(start), bounds):
                    return self.disk.real(start)
        return None

    def _memory_document(
        self, path: str, project: Project, kind: FileKind | None
    ) -> Document | None:
        real, launch = self.disk.real(path), self.launch(project)
        if file := launch.files.get(real):
            return MemoryDocument(path, kind or IMPORTED, launch, file)
        candidate = kind and self._candidate(path, project, kind)
        is_nested = candidate and not is_within(project.start, candidate.owner)
        if candidate and is_nested and kind and kind.role in (Role.MEMORY, Role.RULE):
            roots = [candidate]
        else:
            roots = self._possible_importers(real, project)
        for root in roots:
            memory = self._nested_memory(project, root)
            if file := memory.files.get(real):
                return MemoryDocument(path, kind or IMPORTED, memory, file)
        if not (kind and candidate):
            return None
        unread = Memory(project, launch if is_nested else None)
        if refusal := launch.refused.get(path) or (
            is_nested and self._nested_memory(project, candidate).refused.get(path)
        ):
            unread.refused[path] = refusal
        return MemoryDocument(path, kind, unread, unread.follow(path, candidate), is_read=False)

    def _candidate(self, path: str, project: Project, kind: FileKind) -> Candidate:
        origin = Origin.LOCAL if path.endswith("CLAUDE.local.md") else Origin.PROJECT
        origin = origin if kind.owner else Origin.USER
        return Candidate(path, origin, kind.owner or project.start, kind.role is Role.RULE)

    def _possible_importers(self, real: str, project: Project) -> list[Candidate]:
        known = self.setup.importers.get(real)
        kind = known and kind_of(self.disk, self.setup.user, known)
        roots = [self._candidate(known, project, kind)] if known and kind else []
        for folder in ancestors(os.path.dirname(real)):
            if folder == project.start or not is_within(folder, project.start):
                break
            # Memory inside `.claude` would apply only to the files there, which nobody means.
            if os.path.basename(folder) != ".claude":
                roots += project_candidates(self.disk, folder)
        return roots

    def _nested_memory(self, project: Project, root: Candidate) -> Memory:
        key = (project, root.path)
        if key not in self._nested:
            self._nested[key] = Memory(project, self.launch(project))
            self._nested[key].add(root)
        return self._nested[key]
