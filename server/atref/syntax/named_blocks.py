"""Fenced blocks and comments as their writer meant them, which Markdown does not always do."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from atref.syntax.regex import lazy

_FENCE = lazy(
    r"\n[ \t>]*+(?:[-*] |\d{1,3}\. )?+(?:(`{3,}+(?=[^\n`]*+(?!`))|~{3,}+)([^\n]*+)|(?=<!--))"
)
_SHELLS = ("", "!", "sh", "bash", "zsh", "shell", "console", "powershell")
_COMMENT = "comment"


class CodeBlock(NamedTuple):
    start: int
    end: int
    content: tuple[int, int]
    language: str

    @property
    def may_hold_commands(self) -> bool:
        return self.language in _SHELLS


@lru_cache(maxsize=2)
def fenced_blocks(text: str) -> Sequence[CodeBlock]:
    """List the outermost blocks, and the comments that start a line.

    A block that is never closed runs to the end of the text. Writers put one block inside another
    without making the outer fence longer, so a fence with a language is taken to open an inner one.
    """
    blocks: list[CodeBlock] = []
    outer, depth = None, 0
    last_comment_end = text.rfind("-->")
    # The added line end shifts each match, so that it starts where its line does in the text.
    for fence in _FENCE.finditer(f"\n{text}"):
        if blocks and fence.start() < blocks[-1].end:
            continue
        if outer is None and fence[1]:
            outer, depth = fence, 1
        elif outer is None and fence.end() < last_comment_end:
            end = text.index("-->", fence.end())
            blocks.append(CodeBlock(fence.start(), end, (fence.end() + 3, end), _COMMENT))
        elif outer and fence[1] and fence[1].startswith(outer[1]):
            depth += 1 if fence[2].strip() else -1
            if depth == 0:
                blocks.append(_fenced(outer, fence.start(), fence.end() - 1))
                outer = None
    if outer:
        blocks.append(_fenced(outer, len(text), len(text)))
    return blocks


def block_at(text: str, offset: int) -> CodeBlock | None:
    blocks = fenced_blocks(text)
    at = bisect_right(blocks, offset, key=lambda block: block.start)
    return blocks[at - 1] if at and offset < blocks[at - 1].end else None


def lines_near(
    text: str, first: int, last: int, offsets: Sequence[int] | None
) -> Iterator[tuple[int, int]]:
    """Yield the lines of a span that hold one of the sorted offsets. For None, yield the span."""
    if offsets is None:
        yield first, last
        return
    at = bisect_left(offsets, first)
    while at < len(offsets) and offsets[at] < last:
        end = text.find("\n", offsets[at], last) + 1 or last
        yield max(text.rfind("\n", first, offsets[at]) + 1, first), end
        at = bisect_left(offsets, end, at)


def _fenced(opening: re.Match[str], content_end: int, end: int) -> CodeBlock:
    return CodeBlock(opening.start(), end, (opening.end() - 1, content_end), opening[2].strip())
