"""The subagents that a prompt can name."""

import os
from collections.abc import Iterable
from typing import NamedTuple

from atref.claude.facts import BUILT_IN_AGENTS
from atref.claude.memory_files import markdown_files
from atref.files.disk import Disk
from atref.syntax import front_matter


class Agent(NamedTuple):
    name: str
    description: str
    path: str | None
    """None for one that is built in."""


def find_agents(disk: Disk, claude_folders: Iterable[str]) -> dict[str, Agent]:
    """By name. Of two with one name, the earlier folder's wins."""
    agents: dict[str, Agent] = {}
    for folder in claude_folders:
        for path in markdown_files(disk, os.path.join(folder, "agents")):
            fields = front_matter.fields(disk.text(path) or "", "name")
            name, description = fields.get("name"), fields.get("description")
            if isinstance(name, str) and isinstance(description, str) and name and description:
                agents.setdefault(name, Agent(name, description, path))
    for name in BUILT_IN_AGENTS:
        agents.setdefault(name, Agent(name, "Built into Claude Code.", None))
    return agents
