"""Which start folder, and so which project and settings, a file goes with."""

import os
from collections.abc import Sequence

from atref.claude.file_kinds import FileKind, Role
from atref.claude.project import Project
from atref.files.disk import Disk
from atref.files.git import git_root
from atref.files.paths import ancestors, is_within
from atref.model.memory import Memory, launch_memory
from atref.model.option_sources import OptionSources
from atref.model.options import Options
from atref.model.setup import Setup


class Projects:
    def __init__(self, setup: Setup, disk: Disk) -> None:
        self._setup = setup
        self._disk = disk
        self._sources = OptionSources(setup, disk)
        self._projects: dict[tuple[str, ...], Project] = {}
        self._launches: dict[Project, Memory] = {}

    def at(self, start: str, sources: Sequence[Options] = ()) -> Project:
        user = self._setup.user
        added = [folder for each in sources for folder in each.folders("addDirs", user.home)]
        key = (start, *self._setup.add_dirs, *added)
        if key not in self._projects:
            self._projects[key] = Project(self._disk, user, start, key[1:], self._setup.plugin_dirs)
        return self._projects[key]

    def of_folder(self, folder: str) -> Project:
        """The project of a workspace folder, or of a folder on the command line."""
        sources = self._sources.in_folder(folder, folder)
        return self.at(self._chosen_start(sources) or folder, sources)

    def of_file(self, path: str, kind: FileKind | None = None) -> Project:
        root, sources = self.root_of(path, kind), self.options(path, kind)
        chosen = self._chosen_start(sources)
        if kind and kind.owner and (kind.is_config or kind.is_template):
            serves_chosen = kind.is_template and chosen and is_within(chosen, kind.owner)
            if not serves_chosen:
                return self.at(kind.owner, sources)
        return self.at(chosen or root, sources)

    def launch(self, project: Project) -> Memory:
        if project not in self._launches:
            self._launches[project] = launch_memory(project)
        return self._launches[project]

    def options(self, path: str, kind: FileKind | None = None) -> list[Options]:
        """The settings for a file, weakest first."""
        root = self.root_of(path, kind)
        folder = os.path.dirname(path) if is_within(path, root) else root
        return self._sources.in_folder(folder, root)

    def root_of(self, path: str, kind: FileKind | None = None) -> str:
        """The workspace folder that a file goes with, or what stands in for one."""
        setup = self._setup
        holding = [folder for folder in setup.folders if is_within(path, folder)]
        if holding and not (kind and kind.role is Role.DRAFT):
            return max(holding, key=len)
        if kind and not kind.owner and not kind.plugin and kind.role is not Role.PROMPT:
            in_use = (each for each in setup.folders if is_within(setup.working_folder, each))
            return next(in_use, setup.folders[0] if setup.folders else setup.working_folder)
        for folder in setup.folders:
            if self.launch(self.of_folder(folder)).find(self._disk.real(path)):
                return folder
        owner = (kind and (kind.owner or kind.plugin)) or os.path.dirname(path)
        is_prompt = kind and kind.role is Role.PROMPT
        last_resort = setup.folders[0] if is_prompt and setup.folders else owner
        return git_root(self._disk, owner) or self._nearest_project(owner) or last_resort

    def _nearest_project(self, folder: str) -> str | None:
        for up in ancestors(folder):
            if is_within(self._setup.user.home, up):
                break
            if any(self._disk.exists(os.path.join(up, name)) for name in ("CLAUDE.md", ".claude")):
                return up
        return None

    def _chosen_start(self, sources: Sequence[Options]) -> str | None:
        disk = self._disk
        if self._setup.start_dir:
            return self._setup.start_dir
        for source in reversed(sources):
            for start in source.folders("startDir", self._setup.user.home):
                # A repository can write this setting, so it cannot lead out of the repository.
                bounds = git_root(disk, source.folder) or source.folder
                if disk.is_folder(start) and is_within(disk.real(start), bounds):
                    return disk.real(start)
        return None
