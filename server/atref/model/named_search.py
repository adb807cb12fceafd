"""A quick first pass over a text, which settles its plain paths and picks the lines worth reading.

Reading every path of a large set of instructions takes seconds, and nearly all are either plainly
there or prose. This may pick too many lines, and must never leave out one that matters.
"""

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from atref.files.names import composed
from atref.model.documents import Document
from atref.syntax.regex import lazy

# Local links, variables, commands that are run, and the odd names of folders such as `app/[id]/`.
_TELLTALE = lazy(
    r'\]\((?!https?:)|\]:|="(?:(?<=src=")|(?<=href="))|CLAUDE_|\{baseDir\}|!`|~/|/[\[($@]|\]/|\)/'
)
# Japanese has no spaces to tell a name from the words around it.
_JAPANESE_NOUNS = ("エージェント", "スキル")
# Each word takes a search of the whole text, so with more of them it is quicker to read it all.
_MAX_SEARCHES = 200
_ASCII_RUN = lazy(r"[!-~]+")
_IN_WORD = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_~+%./-"
# Translating bytes is many times faster than a regular expression.
_SPACED = bytes(byte if byte in _IN_WORD or byte > 127 else 32 for byte in range(256))


class Sifted(NamedTuple):
    present: list[str]
    """The paths that plain words lead to."""
    near: list[int] | None
    """An offset on each line that may name another path, in order. None stands for all lines."""


def words_of(text: str) -> set[str]:
    """Split a text at each ASCII character that a plain path does not hold, and at full stops."""
    spaced = text.encode(errors="replace").translate(_SPACED) + b" "
    return set(spaced.replace(b". ", b" ").decode().split())


def first_words(names: Iterable[str]) -> set[str]:
    """Return the words by which names show in a text, as `My Docs` does by `My` and `Docs`."""
    return words_of(composed(" ".join(names)))


def sift_paths(document: Document, words: set[str], known: Mapping[str, set[str]]) -> Sifted:
    """`known` has, for each base, the `first_words` of the paths below it that matter."""
    firsts: set[str] = set().union(*known.values())
    wide = [first for first in firsts if not first.isascii()]
    paths = [word for word in words if "." in word or "/" in word]
    plain = [word for word in paths if word.isascii() and _starts_known(word, firsts)]
    plain += [word for word in words & firsts if word[0].isupper() and "." not in word]
    targets = {word: _plain_target(document, word, known) for word in plain}
    unsettled = [word for word in plain if not targets[word]]
    # A word of Japanese may hold several paths, each in pieces.
    unsettled += [
        word
        for word in paths
        if not word.isascii()
        if any(_starts_known(run, firsts) for run in _ASCII_RUN.findall(word))
        or any(first in composed(word) for first in wide)
    ]
    telltales = (found.start() for found in _TELLTALE.finditer(document.text))
    near = _near(document.text, unsettled, telltales)
    return Sifted(list(filter(None, targets.values())), near)


def sift_names(text: str, words: set[str], names: set[str]) -> list[int] | None:
    """List an offset on each line whose prose may hold one of the names, in order."""
    return _near(text, [*(words & names), *(() if text.isascii() else _JAPANESE_NOUNS)])


def offsets_of(text: str, words: Iterable[str]) -> Iterator[int]:
    for word in words:
        at = text.find(word)
        while at >= 0:
            yield at
            at = text.find(word, at + len(word))


def _near(text: str, words: list[str], more: Iterable[int] = ()) -> list[int] | None:
    if len(words) > _MAX_SEARCHES:
        return None
    # What follows an `@` has rules of its own, but `[@](a.md)` is a link.
    found = [*offsets_of(text, words), *more]
    return sorted(at for at in found if text[at] == "]" or not text.endswith("@", 0, at))


def _starts_known(word: str, firsts: set[str]) -> bool:
    is_command = word[0] == "/" and word[-1] != "/" and "." not in word
    first = word.removeprefix("./").lstrip("/").partition("/")[0]
    is_upward = first == ".." and bool(word.strip("./"))
    return not is_command and (is_upward or first.rstrip(".") in firsts)


def _plain_target(document: Document, word: str, known: Mapping[str, set[str]]) -> str | None:
    path = word.rstrip(".").removeprefix("./")
    first = path.partition("/")[0]
    base = next((base for base, names in known.items() if first in names), None)
    if base is None:
        return None
    target, disk = os.path.normpath(f"{base}/{path}"), document.project.disk
    # A folder such as `docs/api` may be the start of `docs/api notes.md`.
    is_there = disk.is_folder(target) if path.endswith("/") else disk.is_file(target)
    return target if is_there else None
