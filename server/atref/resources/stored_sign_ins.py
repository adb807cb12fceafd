"""Listing the stored sign-ins. The SDK's store writes them, and can only look one up by its key."""

import os
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from atref.files.state import state_folder
from atref.resources.launch import Endpoint, Launch, target_of
from atref.resources.types import Failure
from atref.syntax import json_tree

DAMAGED = "{store} cannot be used. Check its permissions, or delete it if it is damaged."


class StoredSignIn(NamedTuple):
    url: str
    """Its variables are expanded, so it may hold a secret."""
    name: str | None
    """The name of the server's entry. None for a sign-in that was stored by its URL alone."""
    has_ended: bool
    """The provider refused to renew it, or it has expired and cannot be renewed."""
    issued_at: float
    """When its tokens were issued or last renewed."""


def sign_ins_file() -> str:
    """Return the store's path. The SDK chooses the file's name."""
    return os.path.join(state_folder(), "sign-ins", "oauth.sqlite3")


def stored_sign_ins() -> list[StoredSignIn]:
    """Return all sign-ins, without changing the store. Raises `Failure`."""
    path = sign_ins_file()
    if not os.path.exists(path) or not os.path.getsize(path):
        return []
    import sqlite3

    try:
        with closing(sqlite3.connect(f"{Path(path).as_uri()}?mode=rw", uri=True)) as store:
            rows = store.execute("SELECT value FROM entries WHERE key LIKE '%/tokens/%'").fetchall()
    except sqlite3.Error:
        raise Failure(DAMAGED.format(store=path)) from None
    return [sign_in for (value,) in rows if (sign_in := _parse(str(value)))]


def sign_ins_of(endpoint: Endpoint) -> list[StoredSignIn]:
    """Return the entry's sign-ins, first the one that it uses. Raises `Failure`."""
    names = [endpoint.name, None] if endpoint.is_first_at_url else [endpoint.name]
    at_url = {stored.name: stored for stored in stored_sign_ins() if stored.url == endpoint.url}
    return [at_url[name] for name in names if name in at_url]


def when_issued(launch: Launch) -> float | None:
    """Return when the tokens that a server gets were issued, or None if it gets none."""
    with suppress(Failure):  # Connecting or signing in reports it.
        if isinstance(target := target_of(launch), Endpoint):
            return next((stored.issued_at for stored in sign_ins_of(target)), None)
    return None


def _parse(value: str) -> StoredSignIn | None:
    match json_tree.load(value):
        case {"version": float(version)} if version > 1:
            raise Failure(f"{sign_ins_file()} was written by a newer atref. Upgrade atref.")
        case {
            "context": {"server_url": str(url), "account": str() | None as name},
            "tokens": {
                "issued_at": float(issued_at),
                "expires_at": float() | None as expiry,
                "refresh_token": refresh_token,
            },
            "failure": dict() | None as failure,
        }:
            is_refused = failure is not None and failure.get("kind") == "authorization_required"
            is_expired = expiry is not None and expiry <= time.time() and not refresh_token
            return StoredSignIn(url, name, is_refused or is_expired, issued_at)
    return None
