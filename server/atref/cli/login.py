"""`atref login`."""

import asyncio
import os
import threading
import webbrowser
from argparse import ArgumentParser, Namespace
from contextlib import closing

from atref.cli.named_server import add_server_arguments, entry_named
from atref.cli.surroundings import setup_from
from atref.cli.terminal import CannotRun, complain
from atref.model.server_access import ServerAccess, state
from atref.model.snapshot import Snapshot
from atref.resources.failure import Failure
from atref.resources.types import Listing, Status
from atref.syntax.quoting import code, counted, visible


def add_arguments(parser: ArgumentParser) -> None:
    add_server_arguments(parser)


def run(arguments: Namespace) -> int:
    from atref.resources.sign_in import check_takes_sign_in, sign_in

    with setup_from(arguments) as setup, closing(ServerAccess(True, waits=True)) as servers:
        project = Snapshot(setup).projects.of_folder(setup.folders[0])
        entry = entry_named(project, arguments.server)
        name, launch = code(entry.name), servers.launch(project, entry)
        try:
            check_takes_sign_in(launch)
        except Failure as failure:
            raise CannotRun(f"{name}: {failure.detail}") from None
        before = servers.listing(project, entry)
        if before.status is Status.NOT_APPROVED:
            raise CannotRun(f"{name}: {state(entry.name, before)}")
        try:
            secret = os.environ.get("MCP_CLIENT_SECRET")
            asyncio.run(sign_in(launch, before.challenge, _show_page, secret))
        except Failure as failure:
            if before.status is Status.READY and failure.listing.status is Status.UNSUPPORTED:
                print(visible(f"{name} asks for no sign-in. {_found(before)}"))
                return 0
            cause = before if before.status is Status.FAILED else failure
            complain(f"Not signed in to {name}. {cause.detail}")
            return 1
        servers.reconnect(project, entry)
        after = servers.listing(project, entry)
        print(visible(f"Signed in to {name}. {_found(after)}"))
        return int(after.status is not Status.READY)


def _found(listing: Listing) -> str:
    if not (listing.resources or listing.templates):
        return listing.detail or "It lists no resources."
    resources, templates = len(listing.resources), len(listing.templates)
    found = f"It lists {counted(resources, 'resource')} and {counted(templates, 'template')}."
    return f"{found} {listing.detail}".strip()


async def _show_page(page: str, loopback: str) -> None:
    print("Sign in at this address, if no browser opens. Ctrl+C gives up.", flush=True)
    print(visible(page), flush=True)
    # Some browsers return only when they are closed.
    threading.Thread(target=webbrowser.open, args=[loopback], daemon=True).start()
