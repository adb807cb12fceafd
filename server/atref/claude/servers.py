"""The MCP servers configured for a start folder."""

import os
from collections.abc import Mapping
from typing import Any, NamedTuple

from atref.claude.server_entry import Scope, ServerEntry
from atref.claude.settings import Settings
from atref.claude.state import State, as_object
from atref.claude.user import User
from atref.files.disk import Disk
from atref.files.paths import ancestors
from atref.syntax import json_tree


class Servers(NamedTuple):
    enabled: dict[str, ServerEntry]
    disabled: set[str]


def find_servers(disk: Disk, user: User, start: str, settings: Settings, state: State) -> Servers:
    layers: list[tuple[Scope, str, Mapping[str, Any]]] = [
        ("local", user.state_file, state.local_servers)
    ]
    for folder in ancestors(start):
        path = os.path.join(folder, ".mcp.json")
        # Only the saved file counts, so that a half-typed command is never offered for approval.
        declared = as_object(json_tree.load(disk.saved_text(path) or "")).get("mcpServers")
        layers.append(("project", path, as_object(declared)))
    layers.append(("user", user.state_file, state.user_servers))

    rejected = [setting.node.text for setting in settings.strings("disabledMcpjsonServers")]
    rejected += map(str, state.disabled_project_servers)
    servers = Servers({}, set())
    for scope, source, entries in layers:
        for name, config in entries.items():
            if name in state.disabled_servers or (scope == "project" and name in rejected):
                servers.disabled.add(name)
            else:
                servers.enabled.setdefault(
                    name, ServerEntry(name, scope, source, as_object(config))
                )
    return servers
