"""The commands and subagents in the background, which can change files between two events."""

import re

from atref.hooks.event import Event
from atref.hooks.store import SessionStore, file_name

_COMMAND = "running-"
_SUBAGENT = "working-"
# A subagent's report is no sign of a command, as its own tool calls were checked.
_COMMAND_REPORT = r'<task-notification>(?!(?s:.*?)<summary>Agent ")'
_ENDED = r"<task-id>([^<]*)</task-id>(?=(?:(?!<task-id>)(?s:.)){0,2000}<status>)"


def note_tool_call(event: Event, store: SessionStore) -> None:
    task = event.tool_response.get("backgroundTaskId") or event.tool_response.get("taskId")
    if task and "command" in event.tool_input:
        # The end of a subagent's command is reported only to that subagent.
        store.claim(_COMMAND + file_name(event.agent_id or task))
    elif event.tool in ("TaskStop", "KillShell"):
        for task in event.tool_input.values():
            _forget(task, store)


def note_subagent(event: Event, store: SessionStore) -> None:
    store.claim(_SUBAGENT + file_name(event.agent_id))


def note_turn_end(event: Event, store: SessionStore) -> None:
    """Forget the subagents that ended without a report, such as one that Claude waited for."""
    running = {_SUBAGENT + file_name(task) for task in event.background_tasks()}
    for mark in set(store.names(_SUBAGENT)) - running:
        store.discard(mark)


def has_subagent(store: SessionStore) -> bool:
    return bool(store.names(_SUBAGENT))


def take_ended(prompt: str, store: SessionStore) -> bool:
    """Forget the tasks that a prompt reports as ended. Return whether a command ran until now."""
    was_running = bool(store.names(_COMMAND))
    if not prompt.startswith("<task-notification>"):
        return was_running
    for task in re.findall(_ENDED, prompt):
        _forget(task, store)
    return was_running or bool(re.match(_COMMAND_REPORT, prompt))


def _forget(task: str, store: SessionStore) -> None:
    for kind in (_COMMAND, _SUBAGENT):
        store.discard(kind + file_name(task))
