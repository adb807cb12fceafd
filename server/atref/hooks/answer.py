"""Which event gets which answer. What is slow to import is imported once there is work for it."""

from __future__ import annotations

import os
import time

from atref.files.touched import record_touched
from atref.hooks import background, late_edits, loads, senders, transcript
from atref.hooks import folders as sessions
from atref.hooks.activity import EDITING_TOOLS, Activity, note_event
from atref.hooks.event import Event
from atref.hooks.store import ANNOUNCED, MEMORY_SENT, SECRET_IMPORTS, UNSAID, SessionStore, prune

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from atref.hooks.folders import Folders
    from atref.hooks.wording import Answer

    Answers = Iterator[Answer | None]

_JUDGED = "judged-edits"
_MAX_JUDGED = 1000
# The hooks of one launch's loads have all run by then, also on a busy machine.
_SETTLE_SECONDS = 5


def answer(event: Event) -> Answer | None:
    handle = _HANDLERS.get(event.name)
    store = SessionStore.of(event.session_id)
    answers = list(filter(None, handle(event, store) or ())) if handle else []
    if not answers:
        return None
    from atref.hooks import wording

    return wording.combined(*answers)


def _on_start(event: Event, store: SessionStore) -> Answers:
    source = event.text("source") or "startup"
    sessions.begin(event.session_id, source)
    if source == "compact":
        return
    from atref.hooks.launch import review_launch
    from atref.hooks.upkeep import keep_up

    prune()
    yield keep_up()
    folders = _folders(event)
    if source == "clear" and not store.has(ANNOUNCED):
        store.write(ANNOUNCED, {"start": folders.start})
    yield review_launch(event, store, folders)
    yield from _disagreements(event, store, folders)
    note_event(event, store)


def _on_prompt(event: Event, store: SessionStore) -> Answers:
    folders = _folders(event)
    activity = Activity(event, store, folders)
    has_moved = store.read(ANNOUNCED).get("start", folders.start) != folders.start
    if has_moved:
        store.discard(MEMORY_SENT)
    needs_review = activity.needs_review
    checked = _check_prompt(event, store, folders, is_memory_known=not needs_review)
    yield checked
    if checked and "decision" in checked:
        return
    has_command_run = background.take_ended(event.text("prompt"), store)
    # No event begins the turn of a queued prompt or a `!` command. That matters after a change.
    is_mid_turn = activity.is_same_turn or (needs_review and transcript.has_turn_begun(event))
    if is_mid_turn and not has_command_run:
        return  # A tool may be running, and what has changed is for its own hook to tell.
    if has_moved:
        from atref.hooks.launch import review_launch

        yield review_launch(event, store, folders)
    elif needs_review and activity.baseline:
        from atref.hooks import changes

        yield changes.between_turns(activity, has_command_run or background.has_subagent(store))
    yield from _disagreements(event, store, folders)
    note_event(event, store)


def _check_prompt(
    event: Event, store: SessionStore, folders: Folders, is_memory_known: bool
) -> Answer | None:
    prompt = event.text("prompt")
    may_attach = "@" in prompt or "＠" in prompt or prompt.lstrip().startswith("/")
    is_first = not store.has(MEMORY_SENT)
    may_import_secret = is_first and (not is_memory_known or store.has(SECRET_IMPORTS))
    is_typed = (may_attach or may_import_secret) and senders.is_typed(event, folders.launched_in)
    if not is_typed and not may_import_secret:
        if is_first:
            store.claim(MEMORY_SENT)
        return None
    from atref.hooks.prompts import PromptCheck

    return PromptCheck(event, store, folders, is_typed).answer()


def _on_tool(event: Event, store: SessionStore) -> Answers:
    senders.note_schedule(event)
    background.note_tool_call(event, store)
    folders = _folders(event)
    activity = Activity(event, store, folders.at_work(event))
    if activity.needs_review:
        from atref.hooks import changes

        yield changes.after_tool(activity)
        if not event.agent_id:
            # Claude can enter a worktree, which is no `/cd`: no memory loads anew.
            store.write(ANNOUNCED, {"start": folders.start})
    if written := activity.written_files():
        record_touched([os.path.realpath(path) for path in written if activity.is_named(path)])
        yield _bypassed(activity, written)
    if not event.agent_id:
        if activity.may_edit_unnamed and _has_unloaded(activity):
            late_edits.note_command(store, activity.since)
        yield from _disagreements(event, store, folders)
    note_event(event, activity.conversation)


def _has_unloaded(activity: Activity) -> bool:
    """Tell whether some rule or nested memory is yet to load, and so can be gone round."""
    waiting = activity.baseline.waiting if activity.baseline else []
    return bool(waiting) and not loads.loaded_paths(activity.conversation).issuperset(waiting)


def _bypassed(activity: Activity, written: list[str]) -> Answer | None:
    if not _has_unloaded(activity):
        return None
    # A log that a server keeps writing must not make every tool call slow.
    judged = activity.conversation.read(_JUDGED).get("paths", [])
    if not (new := sorted(set(written).difference(judged))):
        return None
    activity.conversation.write(_JUDGED, {"paths": (new + judged)[:_MAX_JUDGED]})
    # Such a tool loads the instructions. The file still counts as judged, since file times are
    # too coarse to tell this edit from the work of a command that follows at once.
    if activity.event.tool in EDITING_TOOLS:
        return None
    from atref.hooks.bypassed import tell_bypassed

    return tell_bypassed(activity, new)


def _after_calls(event: Event, store: SessionStore) -> Answers:
    """Claude Code does not wait for these events, and passes the answer on with a later request."""
    if event.agent_id or not late_edits.has_commands(store):
        return
    folders = sessions.of_session(event.session_id, event.cwd).at_work(event)
    edited = late_edits.take_edits(store, folders.start, event.deadline, event.name == "Stop")
    if new := sorted(set(edited).difference(store.read(_JUDGED).get("paths", []))):
        from atref.hooks.bypassed import tell_bypassed

        yield tell_bypassed(Activity(event, store, folders), new)


def _on_stop(event: Event, store: SessionStore) -> Answers:
    background.note_turn_end(event, store)
    return _after_calls(event, store)


def _on_subagent(event: Event, store: SessionStore) -> None:
    activity = Activity(event, store, _folders(event).at_work(event))
    if not activity.folders.is_own_worktree:
        background.note_subagent(event, store)
    elif activity.needs_review:
        from atref.hooks.review import Review

        Review(event, activity.folders).save(activity.store)
    note_event(event, activity.conversation)


def _on_load(event: Event, store: SessionStore) -> None:
    if not event.text("file_path"):
        return
    load = loads.Load.of(event)
    load.save(store.of_agent(event.agent_id))
    # Until the launch is reviewed there is no expectation, and that review compares this load.
    expected = store.read(loads.EXPECTED)
    if not expected or load.path in expected["paths"]:
        return
    folders = sessions.of_session(event.session_id, event.cwd)
    if not folders.at_work(event).is_own_worktree:
        from atref.hooks import self_check
        from atref.hooks.session import Session

        self_check.compare_loads(store, Session(event, folders), [load])


def _disagreements(event: Event, store: SessionStore, folders: Folders) -> Answers:
    if store.has(loads.UNCOMPARED) and _have_loads_settled(store):
        store.discard(loads.UNCOMPARED)
        expected = store.read(loads.EXPECTED)
        loaded = loads.loaded_paths(store)
        if expected.get("start") == folders.start and not loaded.issuperset(expected["paths"]):
            from atref.hooks import self_check
            from atref.hooks.session import Session

            self_check.compare_expected(store, Session(event, folders), event)
    if store.has(UNSAID):
        from atref.hooks import self_check

        yield self_check.take_unsaid(store)


def _have_loads_settled(store: SessionStore) -> bool:
    """Return False also if no load was ever seen, as an older release has no such event."""
    try:
        times = [os.path.getmtime(store.path(name)) for name in (loads.FILE, MEMORY_SENT)]
    except OSError:
        return False
    return max(times) < time.time() - _SETTLE_SECONDS


def _on_added_folder(event: Event, _: SessionStore) -> None:
    if folder := event.text("directory"):
        sessions.add(event.session_id, folder)


def _on_end(event: Event, store: SessionStore) -> None:
    if event.text("reason") not in ("clear", "resume"):
        store.remove()
        return
    # The process goes on, and its next session takes over the folders.
    if transcript.has_opened_permissions(event):
        sessions.add(event.session_id, None)


def _folders(event: Event) -> Folders:
    folders = sessions.of_session(event.session_id, event.cwd)
    if not event.agent_id:
        sessions.keep_base(event.session_id, folders)
    return folders


_HANDLERS: dict[str, Callable[[Event, SessionStore], Answers | None]] = {
    "SessionStart": _on_start,
    "UserPromptSubmit": _on_prompt,
    "PostToolUse": _on_tool,
    "PostToolUseFailure": _on_tool,
    "PostToolBatch": _after_calls,
    "Stop": _on_stop,
    "SubagentStart": _on_subagent,
    "InstructionsLoaded": _on_load,
    "DirectoryAdded": _on_added_folder,
    "SessionEnd": _on_end,
}
