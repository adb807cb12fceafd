"""Finds the command and runs it. Only that command's module is imported."""

import argparse
import importlib
import io
import os
import sys
from collections.abc import Sequence

from atref import __version__
from atref.cli.terminal import CANNOT_RUN, CannotRun, complain

_INTERRUPTED = 130
# Each is a module of this package, with `add_arguments` and `run`.
_COMMANDS = {
    "check": "report each reference that will not load",
    "context": "show what loads, what is skipped, and the tokens",
    "mv": "move files or folders, and rewrite what refers to them",
    "setup": "install atref into Claude Code, or take it out",
    "trust": "show the project's MCP servers and approve them",
    "login": "sign in to an MCP server",
    "logout": "forget the sign-in to an MCP server",
    "rule": "explain a rule, or list them all",
    "server": "speak LSP on standard input and output",
    "hook": "answer one hook event of Claude Code's",
    "suggest": "answer one query of Claude Code's file picker",
}


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None and sys.getfilesystemencoding() != "utf-8":
        # Claude Code takes file names as UTF-8, whatever the locale.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    arguments = parse_arguments(argv)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="surrogateescape", newline="\n")
    try:
        status: int = importlib.import_module(f"atref.cli.{arguments.command}").run(arguments)
        if not sys.stdout.closed:
            sys.stdout.flush()
        return status
    except CannotRun as error:
        complain(str(error))
    except BrokenPipeError:
        # Python flushes once more on its way out, and would print a traceback.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        complain("The output was closed before all of it was written.")
    except OSError as error:
        complain(str(error))
    except KeyboardInterrupt:
        return _INTERRUPTED
    return CANNOT_RUN


def parse_arguments(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="atref", description="Tells what Claude Code loads from @ references, and why not."
    )
    parser.add_argument("--version", action="version", version=f"atref {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    words = sys.argv[1:] if argv is None else argv
    chosen = next((word for word in words if not word.startswith("-")), None)
    for name, summary in _COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if name == chosen:
            importlib.import_module(f"atref.cli.{name}").add_arguments(command)
    return parser.parse_args(words)
