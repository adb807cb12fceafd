"""The subagents that a prompt can name."""

from collections.abc import Iterable
from typing import NamedTuple

from atref.claude.facts import BUILT_IN_AGENTS
from atref.claude.memory_files import markdown_files
from atref.claude.sources import Source
from atref.files.disk import Disk
from atref.syntax import front_matter


class Agent(NamedTuple):
    name: str
    description: str
    path: str | None
    """None for one that is built in."""


def find_agents(disk: Disk, sources: Iterable[Source]) -> dict[str, Agent]:
    """By name. Of two with one name, the earlier source's wins."""
    agents: dict[str, Agent] = {}
    for folder in (folder for source in sources for folder in source.agents):
        for path in markdown_files(disk, folder):
            fields = front_matter.fields(disk.text(path) or "", "name")
            name, description = fields.get("name"), fields.get("description")
            if isinstance(name, str) and isinstance(description, str) and name and description:
                agents.setdefault(name, Agent(name, description, path))
    for name in BUILT_IN_AGENTS:
        agents.setdefault(name, Agent(name, "Built into Claude Code.", None))
    return agents
