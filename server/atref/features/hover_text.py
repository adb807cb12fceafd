"""The answer to a hover."""

from atref.syntax.records import NamedTuple


class Hover(NamedTuple):
    start: int
    end: int
    markdown: str
