"""Claude Code's settings files, merged."""

import os
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from atref.claude.config_file import ConfigFile, read_settings
from atref.claude.user import User
from atref.files.disk import Disk
from atref.files.paths import slashed
from atref.syntax import globs
from atref.syntax.json_tree import Node

SHARED_SETTINGS = os.path.join(".claude", "settings.json")
LOCAL_SETTINGS = os.path.join(".claude", "settings.local.json")


class Level(Enum):
    USER = auto()
    PROJECT = auto()
    LOCAL = auto()
    MANAGED = auto()


class Setting(NamedTuple):
    """One value and where it is written."""

    file: ConfigFile
    node: Node


class Settings:
    def __init__(self, disk: Disk, user: User, start: str, checkouts: list[str]) -> None:
        places = {os.path.join(user.config_folder, "settings.json"): Level.USER}
        places.setdefault(os.path.join(start, SHARED_SETTINGS), Level.PROJECT)
        for folder in (*checkouts, start):
            places[os.path.join(folder, LOCAL_SETTINGS)] = Level.LOCAL
        places[os.path.join(user.managed_folder, "managed-settings.json")] = Level.MANAGED
        self.files = [
            (file, level)
            for path, level in places.items()
            if (file := read_settings(disk, path)) and not file.faults
        ]
        """The files in force, weakest first."""
        self._excludes = [
            (pattern, setting)
            for setting in self.strings("claudeMdExcludes")
            for pattern in globs.expand_braces(setting.node.text)
        ]

    def strings(self, *keys: str) -> Iterator[Setting]:
        """The entries of a list, from every file."""
        return (Setting(file, node) for file, _ in self.files for node in file.root.strings(*keys))

    def word(self, *keys: str) -> str | None:
        """A single value as the strongest file writes it, without quotes."""
        for file, _ in reversed(self.files):
            if node := file.root.get(*keys):
                return file.text[node.start : node.end].strip('"')
        return None

    @property
    def respects_gitignore(self) -> bool:
        return self.word("respectGitignore") != "false"

    def exclusion(self, path: str) -> Setting | None:
        """The `claudeMdExcludes` entry that keeps a file out of memory."""
        return next((by for glob, by in self._excludes if globs.matches(glob, slashed(path))), None)
