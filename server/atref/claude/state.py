"""What `~/.claude.json` says of a project. Nothing else in that file is kept."""

import os
from collections.abc import Mapping
from typing import Any, NamedTuple

from atref.claude.user import User
from atref.files.disk import Disk
from atref.syntax import json_tree

MAX_STATE_BYTES = 128 * 1024 * 1024


class State(NamedTuple):
    approves_outside_imports: bool = False
    is_trusted: bool = False
    local_servers: Mapping[str, Any] = {}
    user_servers: Mapping[str, Any] = {}
    disabled_servers: tuple[object, ...] = ()
    disabled_project_servers: tuple[object, ...] = ()


def read_state(disk: Disk, user: User, project_key: str) -> State:
    states = disk.digest(user.state_file, _states, MAX_STATE_BYTES) or {}
    return states.get(_key(project_key)) or states.get("") or State()


def _states(text: str) -> dict[str, State]:
    whole = as_object(json_tree.load(text))
    user_servers = as_object(whole.get("mcpServers"))
    states = {
        _key(folder): _state(as_object(project), user_servers)
        for folder, project in as_object(whole.get("projects")).items()
    }
    return {**states, "": State(user_servers=user_servers)}


def _state(project: Mapping[str, Any], user_servers: Mapping[str, Any]) -> State:
    def listed(key: str) -> tuple[object, ...]:
        return tuple(value) if isinstance(value := project.get(key), list) else ()

    return State(
        approves_outside_imports=project.get("hasClaudeMdExternalIncludesApproved") is True,
        is_trusted=project.get("hasTrustDialogAccepted") is True,
        local_servers=as_object(project.get("mcpServers")),
        user_servers=user_servers,
        disabled_servers=listed("disabledMcpServers"),
        disabled_project_servers=listed("disabledMcpjsonServers"),
    )


def _key(folder: str) -> str:
    return os.path.normcase(folder)


def as_object(value: object) -> Mapping[str, Any]:
    return value if isinstance(value, dict) else {}
