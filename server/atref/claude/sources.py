"""Where a project's commands, skills, subagents and MCP servers come from."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple

from atref.files.paths import ancestors

if TYPE_CHECKING:
    from atref.claude.project import Project


class Trust(Enum):
    OWN = auto()
    """The user or their administrator chose it."""
    UNVOUCHED = auto()
    """Anyone may have written it, so its servers start only once they are approved."""


class Source(NamedTuple):
    kind: str
    """`user`, `project`, `added folder` or `plugin`."""
    folder: str
    commands: Sequence[str] = ()
    """Folders to search, or single files. So are `skills` and `agents`."""
    skills: Sequence[str] = ()
    agents: Sequence[str] = ()
    servers: Sequence[str] = ()
    """JSON files that declare MCP servers."""
    namespace: str = ""
    """What stands before the `:` in the names of its things."""
    trust: Trust = Trust.UNVOUCHED


def _claude_folder(kind: str, folder: str, trust: Trust = Trust.UNVOUCHED) -> Source:
    commands, skills, agents = ([os.path.join(folder, n)] for n in ("commands", "skills", "agents"))
    return Source(kind, folder, commands, skills, agents, trust=trust)


def _project_folders(project: Project) -> Iterator[Source]:
    top = project.git_root or ""
    for folder in ancestors(project.start):
        if len(folder) >= len(top):
            yield _claude_folder("project", os.path.join(folder, ".claude"))


def _added_folders(project: Project) -> Iterator[Source]:
    for folder in project.added_folders:
        if folder.is_flag:
            yield _claude_folder("added folder", os.path.join(folder.path, ".claude"))


def _user(project: Project) -> Iterator[Source]:
    yield _claude_folder("user", project.user.config_folder, Trust.OWN)


FINDERS: list[Callable[[Project], Iterator[Source]]] = [_project_folders, _added_folders, _user]
"""Of two subagents with one name, that of the earlier source wins."""
