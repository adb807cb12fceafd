"""`atref logout`."""

import asyncio
from argparse import ArgumentParser, Namespace

from atref.cli.named_server import add_server_arguments, entry_named
from atref.cli.surroundings import setup_from
from atref.cli.terminal import CannotRun
from atref.model.snapshot import Snapshot
from atref.resources.failure import Failure
from atref.syntax.quoting import code, visible

_REPORTS = {
    True: "Signed out of {}, and its tokens are revoked.",
    False: "Signed out of {}. The server did not revoke the tokens; you can in its settings.",
    None: "atref is not signed in to {}.",
}


def add_arguments(parser: ArgumentParser) -> None:
    add_server_arguments(parser)


def run(arguments: Namespace) -> int:
    from atref.resources.sign_in import sign_out

    with setup_from(arguments) as setup:
        project = Snapshot(setup).projects.of_folder(setup.folders[0])
        entry = entry_named(project, arguments.server)
        may_contact = setup.servers.is_approved(project, entry)
        try:
            is_revoked = asyncio.run(sign_out(setup.servers.launch(project, entry), may_contact))
        except Failure as failure:
            raise CannotRun(f"{code(entry.name)}: {failure.detail}") from None
    print(visible(_REPORTS[is_revoked].format(code(entry.name))))
    return 0
