"""The entry point."""

import atexit
import gc
import io
import os
import sys

_INTERRUPTED = 130
_ALLOCATIONS_BETWEEN_COLLECTIONS = 200_000
# Claude Code runs these at each prompt or key, so they skip the argument parser.
_QUICK_COMMANDS = (["hook"], ["suggest"])


def main(argv: list[str] | None = None) -> int:
    """Without `argv`, the process is taken to be atref's own."""
    if argv is not None:
        return _run(argv)
    if sys.getfilesystemencoding() != "utf-8":
        # Claude Code takes file names as UTF-8, whatever the locale.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    # Nearly all that a command builds lasts to its end, so looking for garbage only costs time.
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    status: list[int] = []
    # Registered first, it runs once threads have ended and libraries have cleaned up.
    atexit.register(_leave, status)
    status.append(_run(sys.argv[1:]))
    return status[0]


def _run(words: list[str]) -> int:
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


def _leave(status: list[int]) -> None:
    """Spares taking every module apart, which is a twentieth of a small check."""
    try:
        for stream in (sys.stdout, sys.stderr):
            if stream and not stream.closed:
                stream.flush()
    except OSError:
        return  # Python reports it.
    if status:
        os._exit(status[0])
