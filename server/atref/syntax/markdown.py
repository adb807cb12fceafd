"""Which stretches of a Markdown text Claude Code searches for imports, and which it passes over."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from atref.syntax import front_matter
from atref.syntax.reference import Cover, Region

Span = tuple[int, int]

_BARE_CR = re.compile(r"\r(?!\n)")
_SURROGATE = re.compile("[\ud800-\udfff]")
# Claude Code takes `<my_rules>` for a tag; CommonMark only takes `<my-rules>`.
_UNDERSCORE_TAG = re.compile(rb"</?[A-Za-z][A-Za-z0-9-]*_[\w-]*(?=[\s/>])")
_FENCE = re.compile(rb"`{3,}|~{3,}")
_INLINE_TAGS = frozenset({"Emphasis", "Strong", "Link", "Image"})


class Layout(NamedTuple):
    searched: list[Span]
    """Spans that hold an `@`, in Claude Code's order. Each counts as a fresh start of text."""
    regions: list[Region]
    stripped: list[Span]
    """Comments that are cut before the text is sent."""


def layout(text: str) -> Layout:
    import pyromark

    body = front_matter.split(text)[1]
    # Each stand-in is as long as what it replaces, so offsets carry over.
    source = _SURROGATE.sub("\ufffd", _BARE_CR.sub("\n", text[body:]))
    data = _UNDERSCORE_TAG.sub(lambda tag: tag[0].replace(b"_", b"-"), source.encode())
    reader = _Reader(data)
    for event, span in pyromark.events_with_range(data.decode()):
        reader.read(event, span["start"], span["end"])
    found = [*reader.searched, *reader.stripped, *(region[:2] for region in reader.regions)]
    at = _character_offsets(data, (offset for span in found for offset in span), body)
    regions = [Region(0, body, Cover.FRONT_MATTER)] if body > 1 else []
    regions += [Region(at[start], at[end], cover) for start, end, cover in reader.regions]
    return Layout(
        [(at[start], at[end]) for start, end in reader.searched],
        regions,
        [(at[start], at[end]) for start, end in reader.stripped],
    )


def _character_offsets(data: bytes, offsets: Iterable[int], base: int) -> dict[int, int]:
    converted, previous = {}, 0
    for offset in sorted(set(offsets)):
        base += len(data[previous:offset].decode())
        converted[offset], previous = base, offset
    return converted


class _Reader:
    """Folds parser events into spans, all in UTF-8 offsets."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.searched: list[Span] = []
        self.regions: list[Region] = []
        self.stripped: list[Span] = []
        self._blocks: list[str] = []
        self._runs: list[Span] = []
        self._inline: Span | None = None
        self._skip_until = 0

    def read(self, event: Any, start: int, end: int) -> None:
        value: Any
        kind, value = next(iter(event.items())) if isinstance(event, dict) else (event, None)
        if kind in ("Start", "End"):
            tag = value if isinstance(value, str) else next(iter(value))
            if tag not in _INLINE_TAGS:
                self._block(kind == "Start", tag, value, start, end)
                return
            if tag == "Image" and start >= self._skip_until:
                self._cover(start, end, Cover.LINK)
                self._skip_until = end
            elif tag == "Link" and kind == "End" and self._inline and end > self._skip_until:
                self._cover(self.data.find(b"]", self._inline[1], end), end, Cover.LINK)
            if kind == "Start":
                end = start
        elif kind == "Rule":
            self._flush()
            return
        elif start < self._skip_until:
            return
        elif kind == "Text":
            self._text(start, end)
        elif kind == "Code":
            self._cover(start, end, Cover.CODE)
        elif kind == "InlineHtml":
            self._cover(start, end, Cover.COMMENT if value.startswith("<!--") else Cover.CODE)
        self._inline = (self._inline[0] if self._inline else start, end)

    def _text(self, start: int, end: int) -> None:
        if self._runs and self._runs[-1][1] == start:
            self._runs[-1] = (self._runs[-1][0], end)
            return
        # An escaped character stands alone, and the text starts afresh behind it.
        is_escaped = start > 0 and self.data[start - 1] == ord("\\")
        if is_escaped and not self._inline:
            self._inline = (start - 1, end)
        self._runs.append((start + is_escaped, end))

    def _block(self, opens: bool, tag: str, value: Any, start: int, end: int) -> None:
        self._flush()
        if not opens:
            self._blocks.pop()
            return
        if tag == "CodeBlock":
            is_open = value[tag] != "Indented" and self._is_unclosed_fence(start, end)
            self._cover(start, end, Cover.OPEN_FENCE if is_open else Cover.CODE)
            self._skip_until = end
        elif tag == "HtmlBlock":
            self._html(start, end)
            self._skip_until = end
        self._blocks.append(tag)

    def _flush(self) -> None:
        if not self._inline:
            return
        # In a list item the raw text is searched as well as its runs.
        if self._blocks[-1] == "Item" or self._blocks[-2:] == ["Item", "Paragraph"]:
            self._search(*self._inline)
        for run in self._runs:
            self._search(*run)
        self._runs, self._inline = [], None

    def _html(self, start: int, end: int) -> None:
        data = self.data
        opens_with_comment = data[start:end].lstrip().startswith(b"<!--")
        if opens_with_comment and data.find(b"-->", start, end) < 0:
            self._cover(start, end, Cover.OPEN_COMMENT)
            return
        while start < end:
            opening = data.find(b"<!--", start, end)
            closing = data.find(b"-->", opening + 4, end) if opening >= 0 else -1
            if closing < 0:
                opening = closing = end
            if opens_with_comment:
                self._search(start, opening)
            else:
                self._cover(start, opening, Cover.HTML)
            start = min(closing + 3, end)
            self._cover(opening, start, Cover.COMMENT)
            if opens_with_comment and not self._blocks:
                self.stripped.append((opening, start))

    def _is_unclosed_fence(self, start: int, end: int) -> bool:
        fence = _FENCE.search(self.data, start, end)
        if not fence or self.data[end : end + 200].strip():
            return False
        last_line = self.data[fence.end() : end].rstrip().rpartition(b"\n")[2]
        return not last_line.lstrip(b" \t>").startswith(fence[0])

    def _search(self, start: int, end: int) -> None:
        if self.data.find(b"@", start, end) >= 0:
            self.searched.append((start, end))

    def _cover(self, start: int, end: int, cover: Cover) -> None:
        if 0 <= start < end and (not self.regions or self.regions[-1].end <= start):
            self.regions.append(Region(start, end, cover))
