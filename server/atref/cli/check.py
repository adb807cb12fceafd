"""`atref check`."""

import os
import sys
from argparse import ArgumentParser, Namespace

from atref.cli import machine_formats, text_format
from atref.cli.reported import Reported, reports, shown_path
from atref.cli.selection import Selection
from atref.cli.surroundings import add_launch_flags, locate, setup_from
from atref.cli.terminal import CANNOT_RUN, complain
from atref.model.snapshot import Snapshot


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="files or folders (default: .)")
    add("--format", choices=["text", "json", "sarif", "github"], default="text")
    add("--user", action="store_true", help="check your own files in ~/.claude too")
    add("--fix", action="store_true", help="apply the fixes that have one possible meaning")
    add("--diff", action="store_true", help="print what --fix would change, and change nothing")
    add("--strict", action="store_true", help="exit with 1 on warnings too")
    add_launch_flags(parser)


def run(arguments: Namespace) -> int:
    paths = [locate(path) for path in arguments.paths or [arguments.start_dir or "."]]
    folders = [path for path in paths if os.path.isdir(path)]
    files = [path for path in paths if path not in folders]
    with setup_from(arguments, folders) as setup:
        selection = Selection(setup, folders, files, arguments.user)
        has_failed = False
        if arguments.fix or arguments.diff:
            from atref.cli import fixing

            has_failed = not fixing.run(selection, is_preview=arguments.diff)
        snapshot = Snapshot(setup)
        documents = selection.documents(snapshot)
        found = [each for document in documents for each in reports(snapshot, document)]
        for path in sorted(selection.passed_over):
            complain(f"{shown_path(path)} is not checked: Claude Code takes no references from it.")
        if not arguments.diff:
            sys.stdout.write(_render(arguments.format, found, len(documents), selection))
    failing = ("error", "warning") if arguments.strict else ("error",)
    return CANNOT_RUN if has_failed else int(any(r.finding.severity in failing for r in found))


def _render(form: str, found: list[Reported], checked: int, selection: Selection) -> str:
    if form == "text":
        return text_format.render(found, checked, selection.may_write)
    return machine_formats.RENDERERS[form](found)
