"""`Read(...)` rules under `permissions.deny`."""

import os
from collections.abc import Sequence
from fnmatch import fnmatchcase

from atref.claude.path_patterns import gitignore_patterns, without_final_stars
from atref.claude.settings import Level, Setting, Settings
from atref.claude.user import User
from atref.files.ignore import Patterns
from atref.files.paths import is_within, relative, slashed
from atref.syntax.regex import lazy

READ_RULE = lazy(r"(?s)Read\((.+)\)")
_FILESYSTEM = ""


class DenyRules:
    def __init__(self, settings: Settings, user: User, start: str, added: Sequence[str]) -> None:
        self._blanket: Setting | None = None
        self._groups: list[tuple[Sequence[str], Patterns, list[Setting]]] = []
        is_managed_only = any(
            each.level is Level.MANAGED and each.word == "true"
            for each in settings.values("allowManagedPermissionRulesOnly")
        )
        for file, level in settings.files:
            if is_managed_only and level is not Level.MANAGED:
                continue
            folders = {
                "//": [_FILESYSTEM],
                "~/": [user.home],
                "/": [user.config_folder if level is Level.USER else start],
                "": [start, *added],
            }
            # A `!` only undoes rules of the same file that have the same anchor.
            groups: dict[str, list[tuple[str, Setting]]] = {}
            for node in file.root.strings("permissions", "deny"):
                if rule := READ_RULE.fullmatch(node.text):
                    anchor, line = _as_gitignore(rule[1])
                    groups.setdefault(anchor, []).append((line, Setting(file, node, level)))
                if node.text == "Read(*)" or ("(" not in node.text and _names_read(node.text)):
                    self._blanket = Setting(file, node, level)
            for anchor, rules in groups.items():
                patterns = gitignore_patterns(tuple(line for line, _ in rules))
                self._groups.append((folders[anchor], patterns, [by for _, by in rules]))

    def denial(self, path: str, real: str, is_folder: bool = False) -> Setting | None:
        """The rule that forbids reading a path, by its own name or through a link."""
        for folders, patterns, rules in self._groups:
            for folder in folders:
                for name in {path, real}:
                    below = _below(name, folder)
                    if below and (line := patterns.deciding_line(below, is_folder)) is not None:
                        return rules[line]
        return self._blanket


def _names_read(tool: str) -> bool:
    return tool == "Read" or ("*" in tool and fnmatchcase("Read", tool))


def _as_gitignore(pattern: str) -> tuple[str, str]:
    anchor = next(prefix for prefix in ("//", "~/", "/", "") if pattern.startswith(prefix))
    line = "/" + pattern[len(anchor) :] if anchor else pattern.removeprefix("./")
    return anchor, without_final_stars(line) or "**"


def _below(path: str, folder: str) -> str:
    if folder == _FILESYSTEM:
        # On Windows `C:\x` is written `//c/x`.
        drive, rest = os.path.splitdrive(path)
        return (drive.rstrip(":") + slashed(rest)).lstrip("/")
    return relative(path, folder) if path != folder and is_within(path, folder) else ""
