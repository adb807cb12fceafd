"""One hook event, as Claude Code sends it."""

from __future__ import annotations

import json
import os
import re

from atref.files.deadline import Deadline

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

# A word of a shell command, such as `docs/a.md`, `"My Docs/a.md"` or `My\ Docs/a.md`.
_WORD = r"""\"([^"\n]+)"|'([^'\n]+)'|((?:\\ |[^\s"'<>|;&()=])+)"""
# A path inside quoted code, as in `python -c "open('docs/a.md')"`.
_INNER_WORD = r"[^\s\"'`<>|;&()=,\[\]{}]+"
_MAX_COMMAND = 20_000
_MAX_PATHS = 400
_FILE_TEXT = ("content", "old_string", "new_string", "new_source", "description", "prompt")


class Event:
    """A field that is missing, or of the wrong type, is empty."""

    def __init__(self, data: bytes, deadline: Deadline) -> None:
        """Raises `ValueError` if the data is no event."""
        try:
            fields = json.loads(data.decode("utf-8-sig", "replace"), strict=False)
        except RecursionError as error:
            raise ValueError("it is nested too deeply") from error
        self._fields: dict[str, Any] = fields if isinstance(fields, dict) else {}
        self.name = self.text("hook_event_name")
        if not self.name:
            raise ValueError("it has no `hook_event_name`")
        self.deadline = deadline
        """All the work for this event obeys it."""
        self.session_id = self.text("session_id")
        self.agent_id = self.text("agent_id")
        """Empty in the main conversation."""
        self.cwd = self.text("cwd") or os.environ.get("CLAUDE_PROJECT_DIR") or os.getcwd()
        self.tool = self.text("tool_name")
        self.tool_input = self._texts("tool_input")
        self.tool_response = self._texts("tool_response")
        duration = self._fields.get("duration_ms")
        self.seconds = duration / 1000 if type(duration) is int and 0 <= duration < 1e9 else None
        """How long the tool ran. Older releases do not say."""

    def text(self, field: str) -> str:
        value = self._fields.get(field)
        return value if isinstance(value, str) else ""

    def background_tasks(self) -> list[str]:
        """Return the ids of the commands and subagents that go on after a turn."""
        tasks = self._fields.get("background_tasks")
        listed = tasks if isinstance(tasks, list) else []
        return [str(task.get("id")) for task in listed if isinstance(task, dict)]

    def named_paths(self) -> list[str]:
        """Return whatever in a tool's input could be a path. Most of it is not."""
        texts = [text for key, text in self.tool_input.items() if key not in _FILE_TEXT]
        command = self.tool_input.get("command")
        return paths_among(words_in(command) if command else iter(texts), self.cwd)

    def _texts(self, field: str) -> dict[str, str]:
        table = self._fields.get(field)
        items = table.items() if isinstance(table, dict) else ()
        return {key: value for key, value in items if isinstance(value, str)}


def words_in(script: str) -> Iterator[str]:
    """Yield the words of a command or script, and then the words inside its quotes."""
    script = script[:_MAX_COMMAND]
    yield from ("".join(parts).replace("\\ ", " ") for parts in re.findall(_WORD, script))
    yield from re.findall(_INNER_WORD, script)


def paths_among(words: Iterator[str], folder: str) -> list[str]:
    unique = list(dict.fromkeys(word[:_MAX_COMMAND].replace("\0", " ") for word in words if word))
    # Looking at a network path makes Windows send credentials to its host.
    local = (word for word in unique[:_MAX_PATHS] if not word.replace("\\", "/").startswith("//"))
    return [os.path.normpath(os.path.join(folder, os.path.expanduser(word))) for word in local]
