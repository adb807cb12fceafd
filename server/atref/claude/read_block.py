"""`permissions.blockReadsOutsideWorkingDirectories`."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from atref.claude import facts
from atref.claude.auto_memory import auto_memory_folder
from atref.claude.settings import Setting
from atref.files.paths import is_within

if TYPE_CHECKING:
    from atref.claude.project import Project


class ReadBlock:
    def __init__(self, project: Project) -> None:
        values = project.settings.values("permissions", "blockReadsOutsideWorkingDirectories")
        # A stronger `false` does not lift it.
        self._setting = next((each for each in values if each.word == "true"), None)
        # The project is not kept: a cycle with it would hold each request's `Disk` in memory.
        self._open = _open_places(project) if self._setting else []

    def blocking(self, *paths: str) -> Setting | None:
        """The setting, if it is on and any of the paths is outside."""
        if self._setting and not all(map(self._is_open, paths)):
            return self._setting
        return None

    def _is_open(self, path: str) -> bool:
        return any(is_within(path, place) for place in self._open)


def _open_places(project: Project) -> list[str]:
    places = [
        project.start,
        *(each.path for each in project.declared_folders if not each.is_repositorys),
        *(os.path.join(project.user.config_folder, name) for name in facts.ALWAYS_READABLE),
        *filter(None, [auto_memory_folder(project)]),
    ]
    return [*places, *map(project.disk.real, places)]
