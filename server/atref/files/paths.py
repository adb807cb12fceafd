"""Arithmetic on absolute paths. No I/O."""

import os
from collections.abc import Iterator, Mapping

MAX_DEPTH = 200
"""Nothing is looked for below so many folders, as each would cost a copy of the path."""


def is_within(path: str, folder: str) -> bool:
    """Tell whether `path` is `folder` or lies below it."""
    if not path.startswith(folder):
        if os.sep == "/":
            return False
        path, folder = os.path.normcase(path), os.path.normcase(folder)
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def ancestors(folder: str) -> Iterator[str]:
    """Yield the folder itself, then each parent up to the root. None is past `MAX_DEPTH`."""
    if folder.count(os.sep) > MAX_DEPTH:
        folder = os.sep.join(folder.split(os.sep, MAX_DEPTH + 1)[:-1])
    while True:
        yield folder
        folder, previous = os.path.dirname(folder), folder
        if folder == previous:
            return


def split(path: str) -> tuple[str, str]:
    """Do what `os.path.split` does, at a third of its cost where the path is plain."""
    folder, _, name = path.rpartition(os.sep)
    is_plain = os.altsep is None and folder and folder[-1] != os.sep
    return (folder, name) if is_plain else os.path.split(path)


def child(folder: str, name: str) -> str:
    """Join one name to a folder whose path is normal already."""
    path = folder.rstrip(os.sep) + os.sep + name
    return os.path.normpath(path) if name in ("", os.curdir, os.pardir) else path


def slashed(path: str) -> str:
    return path.replace(os.sep, "/")


def relative(path: str, folder: str) -> str:
    """Return `path` relative to `folder`, with `/`. On another Windows drive it stays absolute."""
    prefix = folder.rstrip(os.sep) + os.sep
    if path.startswith(prefix):
        return slashed(path[len(prefix) :]) or "."
    try:
        return slashed(os.path.relpath(path, folder))
    except ValueError:
        return slashed(path)


def resolve(written: str, folder: str, home: str) -> str:
    """Make a written path absolute: `~` expands, and `..` is taken by the letter."""
    if written == "~" or written.startswith("~/"):
        written = home + written[1:]
    return os.path.normpath(os.path.join(folder, written))


def fill_folders(text: str, variables: Mapping[str, str]) -> str:
    """Replace each `${NAME}` with the folder that it stands for."""
    for variable, folder in variables.items():
        text = text.replace(variable, slashed(folder))
    return text


def from_home(path: str, home: str) -> str:
    """Return the whole path, with `~` for the home folder."""
    return f"~/{relative(path, home)}".removesuffix("/.") if is_within(path, home) else path


def shorten(path: str, folder: str, home: str) -> str:
    """Write a path as people want to read it from `folder`."""
    if is_within(path, home) and not is_within(path, folder):
        return from_home(path, home)
    short = relative(path, folder)
    return slashed(path) if short.startswith("../../../") else short


def extension(path: str) -> str:
    """Return the extension in lower case, with its dot. A name such as `.gitignore` has none."""
    return os.path.splitext(path)[1].lower()


def has_drive(path: str) -> bool:
    """Tell whether a path starts as `D:/work` does, on whichever system it is read."""
    return path[1:3] in (":/", ":\\") and path[0].isascii() and path[0].isalpha()


def is_network(path: str) -> bool:
    """Tell whether this is a UNC path, which makes Windows send credentials to its host."""
    return path.startswith(("\\\\", "//"))
