"""Replacing a file's text all at once, or not at all."""

import os
import stat
import tempfile
from contextlib import suppress

from atref.files.disk import Disk


class NotSaved(Exception):
    """The message says why, and the file is as it was."""


def replace_text(real: str, old: str, new: str) -> None:
    """Put `new` in a file that still holds `old`, keeping its BOM, mode and owner."""
    try:
        status = os.stat(real)
        if not status.st_mode & stat.S_IWUSR or not os.access(real, os.W_OK):
            raise NotSaved("it is read-only")
        if status.st_nlink > 1:
            raise NotSaved("it has hard links, which a safe write would cut")
        encoding = "utf-8-sig" if Disk().has_bom(real) else "utf-8"
        _swap(real, status, old.encode(encoding), new.encode(encoding))
    except OSError as error:
        raise NotSaved(error.strerror or str(error)) from error


def _swap(real: str, status: os.stat_result, old: bytes, new: bytes) -> None:
    handle, draft = tempfile.mkstemp(prefix=".atref-", dir=os.path.dirname(real))
    try:
        with open(handle, "wb") as file:
            file.write(new)
            file.flush()
            os.fsync(handle)
        if hasattr(os, "chown"):
            with suppress(PermissionError):
                os.chown(draft, status.st_uid, status.st_gid)
        os.chmod(draft, stat.S_IMODE(status.st_mode))
        with open(real, "rb") as file:
            if file.read() != old:
                raise NotSaved("it changed while atref was working")
        os.replace(draft, real)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(draft)
