"""Cuts lines into Markdown blocks, one level at a time.

Claude Code's Markdown is close to CommonMark. Where they part, a recorded case says how.
"""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from atref.syntax import markdown_html
from atref.syntax.reference import SPACE

Line = tuple[str, int]
"""What the enclosing blocks leave of a line, and the offset at which it ends."""


class Kind(Enum):
    PARAGRAPH = auto()
    ITEM_TEXT = auto()
    """The text of a list item, which is searched both raw and parsed."""
    HEADING = auto()
    RULE = auto()
    CODE = auto()
    OPEN_FENCE = auto()
    HTML = auto()
    DEFINITION = auto()
    QUOTE = auto()
    ITEM = auto()


class Block(NamedTuple):
    kind: Kind
    row: int
    lines: list[Line]


_BULLET = r"(?:[*+-]|[0-9]{1,9}[.)])"
_RULE = r"(?:(?:-[ \t]*+){3,}+|(?:_[ \t]*+){3,}+|(?:\*[ \t]*+){3,}+)$"
_FENCE = r"`{3,}+(?!.*`)|~{3,}+"
_HEADING = rf"#{{1,6}}(?![^{SPACE}])"
_OPENER = re.compile(
    rf"(?P<blank>[ \t]*+$)|(?P<code>    | {{0,3}}\t)| {{0,3}}(?:(?P<fence>{_FENCE})"
    rf"|(?P<heading>{_HEADING})|(?P<rule>{_RULE})|(?P<quote>>)|(?P<item>{_BULLET}(?![^ \t]))"
    r"|(?P<html><)|(?P<definition>\[))"
)
_ENDS_PARAGRAPH = re.compile(
    rf" *+$| {{0,3}}(?:{_RULE}|{_HEADING}|>|{_FENCE}|(?:[*+-]|1[.)]) )|{markdown_html.INTERRUPTER}"
)
_UNDERLINE = re.compile(r" {0,3}(?:=++|-++) *+$")
_NO_TITLE = re.compile(rf"\s*+$|{_BULLET} |    | {{0,3}}(?:\t|```|~~~|[>#]|<[^>]++>$)")
_ENDS_ITEM = re.compile(rf"```|~~~|#|<(?:[A-Za-z].*>|!--)|{_BULLET}(?![^ \t])|{_RULE}")
_TAKES_NO_LAZY_LINE = re.compile(rf"```|~~~|#|{_RULE}")
_MARKER = re.compile(rf"( {{0,3}}{_BULLET})( *)")
_MARKERS = re.compile(rf"(?:[ \t>]|{_BULLET}(?=[ \t]))*+")
_QUOTE = re.compile(r" {0,3}>[ \t]?")
_TITLE = r"""(?:"(?:\\"?|[^"\\])*+"|'[^']*+'|\([^()]*+\))"""
_DEFINITION = re.compile(
    r" {0,3}\[(?!\s*+\])((?:\\.|[^\[\]\\])++)\]: *+(?:\n[ \t]*+)?(?:[^<\s]\S*+|<[^>\n]*+>)"
    rf"(?:(?: ++| *+\n[ \t]*+){_TITLE})? *+$",
    re.M,
)
_TEXT = (Kind.PARAGRAPH, Kind.ITEM_TEXT)


def blocks(lines: list[Line], in_item: bool = False) -> list[Block]:
    return _Cutter(lines, in_item).cut(0, len(lines))


def quoted_blocks(lines: list[Line]) -> list[Block]:
    """The blocks inside a quote, some of whose lines may lack their `>`."""
    lines, row = list(lines), 0
    cutter = _Cutter(lines, in_item=False)
    while row < len(lines):
        stop = row
        while stop < len(lines) and not _QUOTE.match(lines[stop][0]):
            stop += 1
        while stop < len(lines) and (marker := _QUOTE.match(lines[stop][0])):
            lines[stop] = (lines[stop][0][marker.end() :], lines[stop][1])
            stop += 1
        row = cutter.cut_quoted(row, stop)
    return cutter.found


def label_of(definition: Block) -> str:
    match = _DEFINITION.match("\n".join(text for text, _ in definition.lines))
    return match[1] if match else ""


class _Cutter:
    def __init__(self, lines: list[Line], in_item: bool) -> None:
        self.lines = lines
        self.found: list[Block] = []
        self._text_kind = Kind.ITEM_TEXT if in_item else Kind.PARAGRAPH
        self._open_text: Block | None = None
        self._no_underline_before = 0

    def cut(self, row: int, stop: int) -> list[Block]:
        while row < stop:
            row = self._block(row, stop)
        return self.found

    def cut_quoted(self, row: int, stop: int) -> int:
        """Cut one stretch of a quote. A list or quote that ends it takes the lines behind, too."""
        self._no_underline_before = 0
        self.cut(row, stop)
        last = self.found[-1] if self.found else None
        if last and last.row >= row and stop < len(self.lines) and self.lines[stop - 1][0].strip():
            if last.kind is Kind.QUOTE:
                last.lines.extend(self.lines[stop:])
                return len(self.lines)
            if last.kind is Kind.ITEM:
                return self._item(self.found.pop().row, len(self.lines))
        return stop

    def _block(self, row: int, stop: int) -> int:
        opener = _OPENER.match(self.lines[row][0])
        match opener and opener.lastgroup:
            case "blank":
                self._open_text = None
                return row + 1
            case "code" if self._open_text:
                self._open_text.lines.append(self.lines[row])
                return row + 1
            case "code":
                return self._add(Kind.CODE, row, row + 1)
            case "fence" if opener:
                return self._fence(row, stop, opener["fence"])
            case "heading":
                return self._add(Kind.HEADING, row, row + 1)
            case "rule":
                return self._add(Kind.RULE, row, row + 1)
            case "quote":
                return self._add(Kind.QUOTE, row, self._quote_end(row, stop))
            case "item":
                return self._item(row, stop)
            case "html" if count := markdown_html.block_length(self._texts(row, stop)):
                return self._add(Kind.HTML, row, row + count)
            case "definition" if not self._open_text and (end := self._definition_end(row, stop)):
                return self._add(Kind.DEFINITION, row, end)
        return self._text(row, stop)

    def _add(self, kind: Kind, row: int, end: int) -> int:
        block = Block(kind, row, self.lines[row:end])
        self.found.append(block)
        self._open_text = block if kind in _TEXT else None
        return end

    def _texts(self, row: int, stop: int) -> Iterator[str]:
        return (self.lines[each][0] for each in range(row, stop))

    def _text(self, row: int, stop: int) -> int:
        if underline := self._underline(row, stop):
            self._add(Kind.HEADING, row, underline)
            return underline + 1
        # In an item, any block at all may start on the next line.
        end = row + 1 if self._text_kind is Kind.ITEM_TEXT else self._paragraph_end(row, stop)
        if not self._open_text:
            return self._add(self._text_kind, row, end)
        self._open_text.lines.extend(self.lines[row:end])
        return end

    def _paragraph_end(self, row: int, stop: int) -> int:
        row += 1
        while row < stop and not _ENDS_PARAGRAPH.match(self.lines[row][0]):
            row += 1
        return row

    def _underline(self, row: int, stop: int) -> int | None:
        if row < self._no_underline_before:
            return None
        while row + 1 < stop and not _NO_TITLE.match(self.lines[row][0]):
            row += 1
            if _UNDERLINE.match(self.lines[row][0]):
                return row
        self._no_underline_before = row
        return None

    def _fence(self, row: int, stop: int, mark: str) -> int:
        for end in range(row + 1, stop):
            text = self.lines[end][0]
            if mark in text[: len(mark) + 3]:
                indent, _, rest = text.partition(mark)
                if not indent.strip(" ") and not rest.rstrip(" ").strip("`~"):
                    return self._add(Kind.CODE, row, end + 1)
        return self._add(Kind.OPEN_FENCE, row, stop)

    def _definition_end(self, row: int, stop: int) -> int | None:
        match = _DEFINITION.match("\n".join(self._texts(row, min(row + 3, stop))))
        return match and row + 1 + match[0].count("\n")

    def _quote_end(self, row: int, stop: int) -> int:
        while row < stop and (marker := _QUOTE.match(self.lines[row][0])):
            has_text = marker.end() < len(self.lines[row][0])
            row = self._paragraph_end(row, stop) if has_text else row + 1
        return row

    def _item(self, row: int, stop: int) -> int:
        first, end = self.lines[row]
        marker = _MARKER.match(first)
        assert marker
        rest = first[marker.end(1) :]
        saw_blank = not rest.strip()
        gap = 1 if saw_blank or len(marker[2]) > 4 else len(marker[2])
        indent = marker.end(1) + gap
        reach = min(3, indent - 1)
        previous = rest.replace("\t", "   ", 1) if rest.startswith("\t") else rest
        content = [(previous[gap:], end)]
        if saw_blank and row + 1 < stop and not self.lines[row + 1][0].strip():
            stop = row + 1
        for text, end in (self.lines[each] for each in range(row + 1, stop)):
            if _starts_with(_ENDS_ITEM, text, reach):
                break
            spaced = _without_tabs(text)
            if not text.strip():
                saw_blank = True
            elif len(spaced) - len(spaced.lstrip(" ")) < indent:
                is_code = _without_tabs(previous).startswith("    ")
                if saw_blank or is_code or _starts_with(_TAKES_NO_LAZY_LINE, previous, reach):
                    break
                content.append((text, end))
                previous = spaced[indent:]
                continue
            previous = spaced[indent:]
            content.append((previous, end))
        self.found.append(Block(Kind.ITEM, row, content))
        # What follows a sublist in its item is an ordinary paragraph.
        self._open_text, self._text_kind = None, Kind.PARAGRAPH
        return row + len(content)


def _starts_with(pattern: re.Pattern[str], text: str, most_spaces: int) -> bool:
    spaces = len(text) - len(text.lstrip(" "))
    return spaces <= most_spaces and pattern.match(text, spaces) is not None


def _without_tabs(text: str) -> str:
    """A tab is four spaces wherever it stands. Those in the content stay, to keep its offsets."""
    markers = _MARKERS.match(text) if "\t" in text else None
    return markers[0].replace("\t", "    ") + text[markers.end() :] if markers else text
