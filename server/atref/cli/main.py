"""The entry point."""

import gc
import io
import os
import sys
from importlib import import_module

_INTERRUPTED = 130
_ALLOCATIONS_BETWEEN_COLLECTIONS = 200_000
# Claude Code runs these at each prompt or key, so they skip the argument parser.
_QUICK_COMMANDS = (["hook"], ["suggest"])


def main(argv: list[str] | None = None) -> int:
    """Run a command. Without `argv`, the process is atref's own, and is tuned for it."""
    if argv is not None:
        return _run(argv)
    if sys.getfilesystemencoding() != "utf-8":
        # Claude Code takes file names as UTF-8, whatever the locale.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    if isinstance(getattr(sys.stdout, "buffer", None), io.RawIOBase):
        # With PYTHONUNBUFFERED, a write that a signal interrupts would lose its rest.
        sys.stdout = open(sys.stdout.fileno(), "w", buffering=1, closefd=False)  # noqa: SIM115
    # Nearly all that a command builds lasts to its end, so looking for garbage only costs time.
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    status = _run(sys.argv[1:])
    gc.freeze()  # Nor need Python look for it on its way out.
    return status


def _run(words: list[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="surrogateescape", newline="\n")
    try:
        if words in _QUICK_COMMANDS:
            status: int = import_module(f"atref.cli.{words[0]}").run(None)
            return status
        from atref.cli.commands import run

        return run(words)
    except KeyboardInterrupt:
        return _INTERRUPTED
