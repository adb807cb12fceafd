"""Claude Code's settings files, merged."""

import os
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from atref.claude.config_file import ConfigFile, read_json, read_settings
from atref.claude.user import User
from atref.files.disk import Disk
from atref.files.paths import slashed
from atref.syntax import globs
from atref.syntax.json_tree import Node

SHARED_SETTINGS = os.path.join(".claude", "settings.json")
LOCAL_SETTINGS = os.path.join(".claude", "settings.local.json")
MANAGED_SETTINGS = "managed-settings.json"
MANAGED_PARTS = "managed-settings.d"


class Level(Enum):
    USER = auto()
    PROJECT = auto()
    LOCAL = auto()
    MANAGED = auto()

    @property
    def is_repositorys(self) -> bool:
        """A repository can ship such a file, even a local one."""
        return self in (Level.PROJECT, Level.LOCAL)


class Setting(NamedTuple):
    """One value and where it is written."""

    file: ConfigFile
    node: Node
    level: Level

    @property
    def word(self) -> str:
        """A string's value, or any other value as it is written."""
        node = self.node
        return node.text if node.kind == "string" else self.file.text[node.start : node.end]


# A wrong type does not void a managed file.
_READERS = {Level.MANAGED: read_json}


def _managed_files(disk: Disk, folder: str) -> list[str]:
    """Weakest first."""
    parts = os.path.join(folder, MANAGED_PARTS)
    names = sorted(name for name in disk.names(parts) if name.endswith(".json") and name[0] != ".")
    return [os.path.join(folder, MANAGED_SETTINGS), *(os.path.join(parts, name) for name in names)]


class Settings:
    def __init__(self, disk: Disk, user: User, start: str, checkouts: list[str]) -> None:
        places = {os.path.join(user.config_folder, "settings.json"): Level.USER}
        places.setdefault(os.path.join(start, SHARED_SETTINGS), Level.PROJECT)
        for folder in (*checkouts, start):
            places[os.path.join(folder, LOCAL_SETTINGS)] = Level.LOCAL
        places |= dict.fromkeys(_managed_files(disk, user.managed_folder), Level.MANAGED)
        self.files = [
            (file, level)
            for path, level in places.items()
            if (file := _READERS.get(level, read_settings)(disk, path)) and not file.faults
        ]
        """The files in force, weakest first."""
        self._excludes = [
            (pattern, setting)
            for setting in self.strings("claudeMdExcludes")
            for pattern in globs.expand_braces(setting.node.text)
        ]

    def strings(self, *keys: str) -> Iterator[Setting]:
        """The entries of a list, from every file."""
        for file, level in self.files:
            yield from (Setting(file, node, level) for node in file.root.strings(*keys))

    def values(self, *keys: str) -> Iterator[Setting]:
        """What each file says under a path of keys, strongest first."""
        for file, level in reversed(self.files):
            if node := file.root.get(*keys):
                yield Setting(file, node, level)

    def members(self, *keys: str) -> dict[str, Setting]:
        """An object such as `env` or `enabledPlugins`, with the strongest value of each name."""
        return {
            node.key.text: Setting(file, node, level)
            for file, whole, level in reversed([*self.values(*keys)])
            for node in whole.children
            if node.key
        }

    def word(self, *keys: str) -> str | None:
        """A single value as the strongest file writes it, without quotes."""
        return next((setting.word for setting in self.values(*keys)), None)

    @property
    def respects_gitignore(self) -> bool:
        return self.word("respectGitignore") != "false"

    def exclusion(self, path: str) -> Setting | None:
        """The `claudeMdExcludes` entry that keeps a file out of memory."""
        return next((by for glob, by in self._excludes if globs.matches(glob, slashed(path))), None)
