"""Searching a conversation's transcript for what no hook event tells. Its format is undocumented.

No find holds a prompt, so a change of the format costs a warning at most, or gives a needless one.
"""

import json
import os

from atref.hooks.event import Event


def has_instructions(event: Event, path: str) -> bool:
    """Tell whether Claude has a file's text. It may have read the file, or resumed a session."""
    quoted = json.dumps(path, ensure_ascii=False)
    return _holds(event, f'path":{quoted}', f"Contents of {quoted[1:-1]}")


def has_opened_permissions(event: Event) -> bool:
    """Tell whether the user may have added a folder in `/permissions`, which fires no event."""
    return _holds(event, '"content":"<command-name>/permissions</command-name>')


def has_turn_begun(event: Event) -> bool:
    """Tell whether a prompt joins a turn. One that starts a turn is saved only after its hook."""
    turn = event.text("prompt_id")
    return bool(turn) and _holds(event, f'"promptId":{json.dumps(turn)}')


def has_interruption(event: Event, offset: int) -> bool:
    """Tell whether the user stopped a tool call after this point. No event follows such a call."""
    return _holds(event, '"text":"[Request interrupted by user for tool use]"', offset=offset)


def size(event: Event) -> int:
    try:
        return os.path.getsize(_path(event))
    except (OSError, ValueError):
        return 0


def _path(event: Event) -> str:
    path = event.text("transcript_path")
    if not event.agent_id:
        return path
    return os.path.join(path.removesuffix(".jsonl"), "subagents", f"agent-{event.agent_id}.jsonl")


def _holds(event: Event, *texts: str, offset: int = 0) -> bool:
    import mmap

    path = _path(event)
    try:
        with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            return any(data.find(text.encode(errors="replace"), offset) >= 0 for text in texts)
    except (OSError, ValueError):
        return False
