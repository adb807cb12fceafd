"""atref's own NamedTuple beside the one that type checkers take it for."""

import copy
import typing

import pytest

from atref.syntax import records


def define(base):
    class Span(base):
        start: int
        end: int = 9
        note: "str | None" = None
        fixes: typing.Callable[[int], int] = lambda number: number + 1

        @property
        def length(self):
            return self.end - self.start

    return Span


def matched(span):
    kind = type(span)
    match span:
        case kind(start, end):
            return start, end


USES = {
    "defaults": lambda Span: Span(1)[:3],
    "names": lambda Span: [Span(end=3, start=n, note="a").length for n in (1, 2)],
    "a function as default": lambda Span: Span(1).fixes(2),
    "equality": lambda Span: (Span(1, 2, None, 0) == (1, 2, None, 0), Span(1) == Span(2)),
    "hash": lambda Span: hash(Span(1, 2, "a", 0)),
    "repr": lambda Span: repr(Span(1, 2, "a", 0)),
    "replace": lambda Span: repr(Span(1, fixes=0)._replace(end=4)),
    "make": lambda Span: repr(Span._make(range(4))),
    "dict": lambda Span: Span(1, fixes=0)._asdict(),
    "copy": lambda Span: repr(copy.deepcopy(Span(1, fixes=[]))),
    "match": lambda Span: matched(Span(1, 2)),
}
MISUSES = {
    "too few": lambda Span: Span(),
    "too many": lambda Span: Span(1, 2, 3, 4, 5),
    "an unknown name": lambda Span: Span(1, last=2),
    "replacing an unknown name": lambda Span: Span(1)._replace(last=2),
    "assignment": lambda Span: setattr(Span(1), "start", 2),
}


@pytest.mark.parametrize("use", USES.values(), ids=USES)
def test_both_give_the_same(use):
    assert use(define(records.NamedTuple)) == use(define(typing.NamedTuple))


@pytest.mark.parametrize("base", [records.NamedTuple, typing.NamedTuple])
@pytest.mark.parametrize("misuse", MISUSES.values(), ids=MISUSES)
def test_both_refuse_the_same(base, misuse):
    span = define(base)
    with pytest.raises((TypeError, ValueError, AttributeError)):
        misuse(span)
