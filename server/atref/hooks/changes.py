"""The findings that are new since the baseline, and who is told of them."""

import os
from contextlib import suppress

from atref.files.paths import ancestors, is_within
from atref.hooks import transcript, wording
from atref.hooks.activity import EDITING_TOOLS, Activity
from atref.hooks.review import Review
from atref.hooks.session import Found
from atref.hooks.store import SAID_LATE

_SUSPECT = "subagent-suspected"
"""A mark: something broke during a subagent's command, which did not name what it changed."""


def after_tool(activity: Activity) -> wording.Answer | None:
    """Tell each new finding once, also if the hooks of several tool calls run at once."""
    event = activity.event
    # Without the lock the baseline stays as it is, so the next event tries again.
    with suppress(TimeoutError), activity.store.lock(event.deadline.remaining / 2):
        activity = activity.again()
        if not activity.needs_review:
            return None
        review = Review(event, activity.folders, activity.store, activity.recent)
        if review.is_first:
            review.save(activity.store)
            named = [found for found in review.found if _is_in_input(activity, found)]
            return wording.after_tool(event.name, named)
        during = [path for path in review.changed if activity.is_during_call(path)]
        if event.agent_id:
            return _for_subagent(activity, review, during)
        review.save(activity.store)
        activity.store.discard(_SUSPECT)
        word = wording.after_tool if during else wording.from_elsewhere
        return wording.combined(word(event.name, review.new()), _lateness(activity, review))
    return None


def between_turns(activity: Activity, has_background_work: bool) -> wording.Answer | None:
    """Take in what the user changed since the last turn. Tell what may be Claude's work."""
    event = activity.event
    is_interrupted = transcript.has_interruption(event, activity.transcript_size)
    with suppress(TimeoutError), activity.store.lock(event.deadline.remaining / 2):
        review = Review(event, activity.folders, activity.store, activity.recent)
        may_be_claudes = is_interrupted or has_background_work or activity.store.has(_SUSPECT)
        new = review.new() if may_be_claudes and not review.is_first else []
        review.save(activity.store)
        activity.store.discard(_SUSPECT)
        word = wording.after_interruption if is_interrupted else wording.from_elsewhere
        return wording.combined(word(event.name, new), _lateness(activity, review))
    return None


def _for_subagent(activity: Activity, review: Review, during: list[str]) -> wording.Answer | None:
    """Tell a subagent only what its call names, as the user and others work beside it."""
    named = [path for path in during if activity.is_named(path)]
    has_earlier = activity.baseline is not None and activity.baseline.has_untold
    is_alone = len(named) == len(review.changed) and not has_earlier
    if activity.folders.is_own_worktree:
        named.append(activity.folders.start)
    own: list[Found] = []
    others: list[Found] = []
    for found in review.new():
        about = (found.document.path, *found.tried)
        is_own = is_alone or any(is_within(path, top) for path in about for top in named)
        (own if is_own else others).append(found)
    review.save(activity.store, untold=others)
    # People edit instructions by hand. A command that does so names the file.
    is_unexplained = any(found.document.path not in review.changed for found in others)
    if is_unexplained and len(during) > len(named) and activity.event.tool not in EDITING_TOOLS:
        activity.store.claim(_SUSPECT)
    return wording.after_tool(activity.event.name, own)


def _is_in_input(activity: Activity, found: Found) -> bool:
    """Tell without a baseline whether the call wrote the reference, or took its target away."""
    given = activity.event.tool_input
    written = "\n".join(value for key, value in given.items() if key != "old_string")
    if found.document.path in activity.named and found.text in written:
        return found.text not in given.get("old_string", "")
    gone = (up for path in found.tried for up in ancestors(path) if not os.path.lexists(up))
    return any(map(activity.spells_out, gone))


def _lateness(activity: Activity, review: Review) -> wording.Answer | None:
    is_first = review.unchecked and activity.store.claim(SAID_LATE)
    return wording.out_of_time(review.session.project, review.unchecked) if is_first else None
