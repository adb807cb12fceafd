"""The plugin that a file is part of, as its author sees it."""

import os
from collections.abc import Collection, Sequence
from functools import cache, partial

from atref.claude.file_kinds import FileKind, bundled_role, skill_role
from atref.claude.names import SKILL_FILE
from atref.claude.plugins import (
    MANIFEST,
    PLUGIN_FOLDER,
    is_skill,
    marketplace,
    read_plugin,
)
from atref.claude.roles import IN_PLUGIN, Role, role_at
from atref.claude.source import Source
from atref.files.disk import Disk
from atref.files.paths import ancestors, is_within, relative


class PluginFiles:
    def __init__(self, disk: Disk, named: Collection[str], opened: Collection[str]) -> None:
        """A `named` folder is always a plugin, and an `opened` one if it is laid out as one."""
        self._disk = disk
        self._opened = opened
        self._declared_in = cache(partial(_declared_in, disk, named))

    def kind_of(self, path: str) -> FileKind | None:
        folders = list(ancestors(os.path.dirname(path)))
        tops = [declared for folder in folders if (declared := self._declared_in(folder))]
        for root in folders if tops else ():
            plugins = [plugin for declared in tops for plugin in declared.get(root, ())]
            if plugins and (role := self._role(plugins, path)):
                return FileKind(role, plugin=root)
        guessed = (root for root in folders if root in self._opened and self.looks_like_one(root))
        for root in guessed:
            role = self._role([read_plugin(self._disk, root).source], path)
            # Other tools have such folders too, and read more shapes of skill.
            if role and role is not Role.STRAY_SKILL:
                return FileKind(role, plugin=root)
        return None

    def is_below_one(self, folder: str) -> bool:
        """Tell whether a plugin or a marketplace is at a folder or above it."""
        return any(
            self._declared_in(up) or (up in self._opened and self.looks_like_one(up))
            for up in ancestors(folder)
        )

    def looks_like_one(self, folder: str) -> bool:
        disk, skills = self._disk, os.path.join(folder, "skills")
        # `.claude`, `.codex` and their like have skills too.
        return not os.path.basename(folder).startswith(".") and (
            is_skill(disk, folder)
            or disk.is_file(os.path.join(folder, "hooks", "hooks.json"))
            or any(is_skill(disk, os.path.join(skills, name)) for name in disk.names(skills))
        )

    def _role(self, plugins: list[Source], path: str) -> Role | None:
        roles = [role for plugin in plugins if (role := self._role_in(plugin, path))]
        # Plugins may share a root, and one's skill is then a stray file or notes to another.
        return min(roles, key=list(Role).index, default=None)

    def _role_in(self, plugin: Source, path: str) -> Role | None:
        folder, name = os.path.split(path)
        if name == SKILL_FILE and folder in plugin.skills:
            return Role.SKILL
        if path in plugin.servers and name != os.path.basename(MANIFEST):
            return Role.SERVERS
        if path in plugin.hooks:
            return Role.PLUGIN_CONFIG
        if not name.lower().endswith(".md"):
            return role_at(IN_PLUGIN, relative(path, plugin.folder))
        # What a manifest leaves out of the usual folders is still its author's to keep right.
        usual = [os.path.join(plugin.folder, part) for part in ("commands", "agents", "skills")]
        if _holding([*plugin.commands, usual[0]], path) or path in plugin.named_commands.values():
            return Role.COMMAND
        if _holding([*plugin.agents, usual[1]], path):
            return Role.SUBAGENT
        if _holding(plugin.output_styles, path):
            return Role.OUTPUT_STYLE
        skills = [part for part in (*plugin.skills, usual[2]) if not is_skill(self._disk, part)]
        if top := _holding(skills, path):
            return skill_role(self._disk, relative(path, top), path)
        # All of a repository would be the notes of a skill at its root.
        skill = _holding([part for part in plugin.skills if part != plugin.folder], path)
        return bundled_role(skill, path) if skill else None


def declared_plugin_at(disk: Disk, folder: str) -> str | None:
    """Return the nearest root, at a folder or above it, that a manifest or marketplace declares."""
    folders = list(ancestors(folder))
    roots = {root for up in folders for root in disk.remember(_roots_declared_in, up)}
    return next(filter(roots.__contains__, folders), None)


def _roots_declared_in(disk: Disk, folder: str) -> Collection[str]:
    return _declared_in(disk, (), folder).keys()


def _declared_in(disk: Disk, named: Collection[str], folder: str) -> dict[str, list[Source]]:
    """Return the plugins of a folder's manifest and marketplace, by their roots."""
    found: dict[str, list[Source]] = {}
    if folder not in named and not disk.is_folder(os.path.join(folder, PLUGIN_FOLDER)):
        return found
    entries = marketplace(disk, folder).values()
    for entry in entries:
        if entry.folder:
            found.setdefault(entry.folder, []).append(read_plugin(disk, entry.folder, entry).source)
    if folder in named or not entries or disk.exists(os.path.join(folder, MANIFEST)):
        found.setdefault(folder, []).append(read_plugin(disk, folder).source)
    return found


def _holding(folders: Sequence[str], path: str) -> str | None:
    return max((folder for folder in folders if is_within(path, folder)), key=len, default=None)
