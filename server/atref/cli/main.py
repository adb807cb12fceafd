"""The entry point."""

import gc
import io
import os
import sys

_INTERRUPTED = 130
_ALLOCATIONS_BETWEEN_COLLECTIONS = 200_000
# Claude Code runs these at each prompt or key, so they skip the argument parser.
_QUICK_COMMANDS = (["hook"], ["suggest"])


def main(argv: list[str] | None = None) -> int:
    if argv is None and sys.getfilesystemencoding() != "utf-8":
        # Claude Code takes file names as UTF-8, whatever the locale.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    if argv is None:
        # Nearly all that a command builds lasts to its end, so looking for garbage only costs time.
        gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    words = sys.argv[1:] if argv is None else argv
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="surrogateescape", newline="\n")
    try:
        if words in _QUICK_COMMANDS:
            status: int = __import__(f"atref.cli.{words[0]}", fromlist=["run"]).run(None)
            return status
        from atref.cli.commands import run

        return run(words)
    except KeyboardInterrupt:
        return _INTERRUPTED
    finally:
        if argv is None:
            gc.freeze()  # Spares the last collection on the way out.
