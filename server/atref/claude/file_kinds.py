"""What a file is to Claude Code, told from its name and place."""

import os
import re
from enum import Enum, auto
from typing import NamedTuple

from atref.claude.folders import MULMOTERMINAL_KEYS
from atref.claude.user import User
from atref.files.disk import Disk
from atref.files.paths import is_within, relative, slashed


class Role(Enum):
    MEMORY = auto()
    RULE = auto()
    AGENTS_MD = auto()
    STRAY_MEMORY = auto()
    """Nearly the name and place of a memory file."""
    DRAFT = auto()
    """The prompt that Ctrl+G opens."""
    PROMPT = auto()
    COMMAND = auto()
    SKILL = auto()
    SUBAGENT = auto()
    SETTINGS = auto()
    MULMOTERMINAL = auto()
    MULMOTERMINAL_GLOBAL = auto()
    IMPORTED = auto()
    """Any other file, once a memory file imports it."""
    OPTIONS = auto()
    """`.atref.toml`."""


class FileKind(NamedTuple):
    role: Role
    owner: str | None = None
    """The project folder that the file belongs to. None for a prompt, the user's or a plugin's."""
    plugin: str | None = None

    @property
    def is_config(self) -> bool:
        return self.role in (Role.SETTINGS, Role.MULMOTERMINAL, Role.MULMOTERMINAL_GLOBAL)

    @property
    def is_template(self) -> bool:
        return self.role in (Role.COMMAND, Role.SKILL, Role.SUBAGENT)

    @property
    def is_prompt(self) -> bool:
        return self.is_template or self.role in (Role.DRAFT, Role.PROMPT)


MAY_HAVE_A_KIND = re.compile(r"(?i:\.(?:md[cx]?|markdown|md\.txt))$|\.prompt$|\.json$")
"""A quick test of a base name that lets every file with a place through."""

_IN_CLAUDE_FOLDER = [
    (re.compile(r"commands/.+\.md"), Role.COMMAND),
    (re.compile(r"skills/.+/SKILL\.md"), Role.SKILL),
    (re.compile(r"agents/.+\.md"), Role.SUBAGENT),
    (re.compile(r"rules/.+\.md"), Role.RULE),
    (re.compile(r"settings(\.local)?\.json"), Role.SETTINGS),
    (re.compile(r"CLAUDE\.md"), Role.MEMORY),
    (re.compile(r"AGENTS\.md"), Role.AGENTS_MD),
    (re.compile(r"rules/.+\.(?i:md[cx]?|markdown)"), Role.STRAY_MEMORY),
]
_IN_PLUGIN = _IN_CLAUDE_FOLDER[:3]
_PLUGIN_PART = re.compile(r"/(?=(?:commands|skills|agents)/)")
_NAMES = {
    "CLAUDE.md": Role.MEMORY,
    "CLAUDE.local.md": Role.MEMORY,
    "AGENTS.md": Role.AGENTS_MD,
    **dict.fromkeys(MULMOTERMINAL_KEYS, Role.MULMOTERMINAL),
}
_NEAR_NAME = re.compile(r"\.?claude([._-]local)?\.(md|markdown|md\.txt|md\.md)", re.IGNORECASE)


def kind_of(disk: Disk, user: User, path: str) -> FileKind | None:
    folder, name = os.path.split(path)
    if name.startswith("claude-prompt-") and name.endswith(".md"):
        return FileKind(Role.DRAFT)
    if kind := _in_claude_folder(user, path) or _in_plugin(disk, path):
        return kind
    if name in _NAMES:
        return FileKind(_NAMES[name], None if folder == user.managed_folder else folder)
    if name.endswith((".prompt.md", ".prompt")):
        return FileKind(Role.PROMPT)
    if name == "config.json" and folder == user.mulmoterminal_folder:
        return FileKind(Role.MULMOTERMINAL_GLOBAL)
    if name == "managed-settings.json" and folder == user.managed_folder:
        return FileKind(Role.SETTINGS)
    return FileKind(Role.STRAY_MEMORY, folder) if _NEAR_NAME.fullmatch(name) else None


def _in_claude_folder(user: User, path: str) -> FileKind | None:
    head, marker, below = slashed(path).rpartition("/.claude/")
    owner: str | None = path[: len(head)] or os.sep
    is_users = is_within(path, user.config_folder)
    if is_users and not (marker and is_within(path[: len(head)], user.config_folder)):
        owner, below = None, relative(path, user.config_folder)
    elif not marker:
        return None
    if role := _role(_IN_CLAUDE_FOLDER, below):
        return FileKind(role, None if owner == user.managed_folder else owner)
    return FileKind(Role.STRAY_MEMORY, owner) if _NEAR_NAME.fullmatch(below) else None


def _in_plugin(disk: Disk, path: str) -> FileKind | None:
    written = slashed(path)
    for part in _PLUGIN_PART.finditer(written):
        root, role = path[: part.start()], _role(_IN_PLUGIN, written[part.end() :])
        if role and disk.is_folder(os.path.join(root, ".claude-plugin")):
            return FileKind(role, plugin=root)
    return None


def _role(table: list[tuple[re.Pattern[str], Role]], below: str) -> Role | None:
    return next((role for pattern, role in table if pattern.fullmatch(below)), None)
