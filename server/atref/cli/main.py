"""The command line's arguments. Each command's module is imported only when it runs."""

import argparse
import importlib
import io
import os
import sys
from collections.abc import Sequence

from atref import __version__
from atref.cli.terminal import CANNOT_RUN, CannotRun, complain

_INTERRUPTED = 130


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

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)

    def flag(to: argparse.ArgumentParser, name: str, summary: str) -> None:
        to.add_argument(name, action="store_true", help=summary)

    check = command("check", "report each reference that will not load")
    check.add_argument("paths", nargs="*", metavar="PATH", help="files or folders (default: .)")
    check.add_argument("--format", choices=["text", "json", "sarif", "github"], default="text")
    flag(check, "--user", "check your own files in ~/.claude too")
    flag(check, "--fix", "apply the fixes that have one possible meaning")
    flag(check, "--diff", "print what --fix would change, and change nothing")
    flag(check, "--strict", "exit with 1 on warnings too")

    context = command("context", "show what loads, what is skipped, and the tokens")
    context.add_argument("--format", choices=["text", "json"], default="text")
    prompt = context.add_mutually_exclusive_group()
    prompt.add_argument("--prompt", metavar="TEXT", help="add this prompt, or /command")
    prompt.add_argument("--prompt-file", metavar="FILE", help="add the prompt in this file")

    trust = command("trust", "show the project's MCP servers and approve them")
    choice = trust.add_mutually_exclusive_group()
    choice.add_argument("--yes", action="store_true", help="approve without asking")
    choice.add_argument("--revoke", action="store_true", help="withdraw the project's approvals")

    for each in (check, context, trust):
        each.add_argument("--start-dir", metavar="DIR", help="where Claude Code is launched")
    for each in (check, context):
        each.add_argument(
            "--add-dir", action="append", default=[], metavar="DIR", help="as for Claude Code"
        )
        flag(each, "--mcp", "connect to approved MCP servers")

    command("rule", "explain a rule, or list them all").add_argument("name", nargs="?")
    server = command("server", "speak LSP on standard input and output")
    flag(server, "--stdio", "accepted for the editors that pass it")
    return parser.parse_args(argv)
