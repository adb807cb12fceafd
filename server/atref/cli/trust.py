"""`atref trust`."""

import sys
from argparse import ArgumentParser, Namespace

from atref.cli.surroundings import add_start_flag, setup_from
from atref.cli.terminal import CannotRun, styled
from atref.model.snapshot import Snapshot
from atref.resources.approvals import ApprovalsError
from atref.resources.describe import describe
from atref.syntax.quoting import counted, visible


def add_arguments(parser: ArgumentParser) -> None:
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--yes", action="store_true", help="approve without asking")
    choice.add_argument("--revoke", action="store_true", help="withdraw the project's approvals")
    add_start_flag(parser)


def run(arguments: Namespace) -> int:
    with setup_from(arguments) as setup:
        project = Snapshot(setup).projects.of_folder(setup.folders[0])
        approvals, folder = setup.servers.approvals, visible(project.start)
        entries = [each for each in project.servers.enabled.values() if each.scope == "project"]
        try:
            if arguments.revoke:
                revoked = counted(approvals.revoke(project.start), "server")
                print(f"Withdrew trust in {folder}, and the approval of {revoked}.")
                return 0
            for entry in entries:
                heading, *details = describe(entry)
                state = " (approved)" * approvals.is_approved(project.start, entry)
                print(styled(heading, "bold") + state, *details, "", sep="\n")
            if not entries:
                print(f"{folder} declares no MCP servers.")
            print("Trust also lets your own servers start in this folder, and so run its code.")
            if not (arguments.yes or _confirms()):
                print("Nothing is approved.")
                return 1
            approvals.approve(project.start, entries)
        except ApprovalsError as error:
            raise CannotRun(str(error)) from error
        print(f"Trusted {folder}, and approved {counted(len(entries), 'server')}.")
    return 0


def _confirms() -> bool:
    print("Approve? [y/N] ", end="", flush=True)
    answer = sys.stdin.readline()
    if not answer:
        print()
        raise CannotRun("No answer came. To approve without being asked, pass --yes.")
    return answer.strip().lower() in ("y", "yes")
