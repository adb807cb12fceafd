"""The notes that Claude keeps for itself. Their index loads at launch."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from atref.claude import facts
from atref.syntax.regex import lazy

if TYPE_CHECKING:
    from atref.claude.project import Project

_NOT_IN_NAME = lazy(r"[^A-Za-z0-9]")


def auto_memory_folder(project: Project) -> str | None:
    """None if auto memory is switched off."""
    switch = project.environ.get(facts.NO_AUTO_MEMORY_SWITCH, "").strip().lower()
    is_forced_on = switch in ("0", "false", "no", "off")
    is_off = project.settings.word("autoMemoryEnabled") == "false"
    if project.is_on(facts.NO_AUTO_MEMORY_SWITCH) or (is_off and not is_forced_on):
        return None
    chosen = project.settings.word("autoMemoryDirectory") or ""
    if os.path.isabs(chosen) or chosen.startswith("~/"):
        return project.locate(chosen)
    # One `-` for each UTF-16 unit.
    name = _NOT_IN_NAME.sub(lambda found: "--" if found[0] > "\uffff" else "-", project.key)
    return os.path.join(project.user.config_folder, "projects", name, "memory")
