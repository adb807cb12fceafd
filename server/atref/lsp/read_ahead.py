"""Drops a request that was cancelled while it waited its turn.

pygls reads one message at a time, so by itself it would learn of that only after answering.
"""

import json
import re
import sys
import threading
from contextlib import suppress
from queue import SimpleQueue

from lsprotocol import types

_LENGTH = re.compile(rb"Content-Length: (\d+)")
_MAX_CANCELLATION_BYTES = 500


class ReadAhead:
    """Standard input as pygls reads it: a line for each header, then a body."""

    def __init__(self, cancelled: set[int | str]) -> None:
        self._cancelled = cancelled
        self._pieces: SimpleQueue[bytes] = SimpleQueue()
        threading.Thread(target=self._run, name="atref-input", daemon=True).start()

    def readline(self) -> bytes:
        return self._pieces.get()

    def read(self, _size: int) -> bytes:
        return self._pieces.get()

    def close(self) -> None:
        """Ends the input, and so the server."""
        self._pieces.put(b"")

    def _run(self) -> None:
        length = 0
        # Python cannot exit while a thread waits on `sys.stdin` itself.
        with suppress(OSError), open(sys.stdin.fileno(), "rb", closefd=False) as stream:
            for line in stream:
                if header := _LENGTH.match(line):
                    length = int(header[1])
                elif length and not line.strip():
                    body = stream.read(length)
                    self._note_cancellation(body)
                    for piece in (b"Content-Length: %d\r\n" % length, b"\r\n", body):
                        self._pieces.put(piece)
                    length = 0
        self.close()

    def _note_cancellation(self, body: bytes) -> None:
        with suppress(ValueError):
            match json.loads(body) if len(body) < _MAX_CANCELLATION_BYTES else None:
                case {"method": types.CANCEL_REQUEST, "params": {"id": int() | str() as number}}:
                    self._cancelled.add(number)
