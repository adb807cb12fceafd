"""The answer to a prompt that may hold mentions."""

import os
from functools import partial

from atref.files.disk import chosen
from atref.hooks import file_list, wording
from atref.hooks.folders import Folders
from atref.hooks.pastes import mention_at, shorten_pastes
from atref.hooks.session import Found, Session
from atref.hooks.store import Store
from atref.model.context import expand_prompt


def answer(store: Store, folders: Folders, prompt: str) -> wording.Answer | None:
    session = Session(folders, partial(file_list.quick_search, store, folders.start))
    snapshot, project = session.snapshot, session.project
    path = os.path.join(project.start, "<prompt>")
    text, pasted = shorten_pastes(prompt.strip() if prompt.lstrip().startswith("/") else prompt)
    document = expand_prompt(snapshot, project, path, text)
    document.base = chosen(folders.base)
    by_key = {each.key: each for each in session.findings(document) if _counts(each, pasted)}
    found = list(by_key.values())
    if not found:
        return None

    hold = {rule for source in snapshot.projects.options(path) for rule in source.strings("hold")}
    name = _digest(project.start, *text.split(), *(each.finding.message for each in found))
    try:
        return _once(store, name, found, any(each.finding.rule.name in hold for each in found))
    except OSError:
        # With nowhere to note a hold, the prompt would never get through.
        return wording.at_prompt(found, is_seen=False)


def _once(store: Store, name: str, found: list[Found], is_held: bool) -> wording.Answer | None:
    if store.has(f"told-{name}"):
        return None
    # Each `claude -p` is a session of its own, and its prompt has to get through too.
    if is_held and Store.shared().claim(f"held-{name}"):
        return wording.held(found)
    Store.shared().discard(f"held-{name}")
    return wording.at_prompt(found, is_seen=is_held) if store.claim(f"told-{name}") else None


def _counts(found: Found, pasted: set[str]) -> bool:
    finding, text = found.finding, found.document.text
    if finding.rule.name == "sensitive-target":
        return True
    # A finding may start inside a word of the paste, as in `@a/b@c.md`.
    word = text.rfind(" @", 0, finding.start + 1) + 1
    is_pasted = any(
        (mention := mention_at(text, at)) in pasted and finding.start < at + len(mention)
        for at in (finding.start, word)
    )
    return not is_pasted and finding.severity != "info"


def _digest(*parts: str) -> str:
    """Stands for a prompt on disk, where none of its text may."""
    import hashlib

    return hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:32]
