"""`typing.NamedTuple` at a third of the cost to define one.

Each command defines some sixty, which took a seventh of a small check. Type checkers see the
real one, and `tests/test_records.py` holds that the two behave alike.
"""

from collections.abc import Iterable
from functools import cache
from operator import itemgetter
from types import CodeType, FunctionType
from typing import TYPE_CHECKING, Any

__all__ = ["NamedTuple"]


class _Record(tuple[Any, ...]):
    _fields: tuple[str, ...]
    _defaults: tuple[object, ...]

    def __init_subclass__(cls) -> None:
        own, fields = vars(cls), tuple(cls.__annotations__)
        cls._fields, cls._defaults = fields, tuple(own[name] for name in fields if name in own)
        setattr(cls, "__match_args__", fields)  # noqa: B010
        for position, name in enumerate(fields):
            setattr(cls, name, property(itemgetter(position)))

    def __new__(cls, *values: object, **named: object) -> "_Record":
        """Makes the class's own constructor, which takes this one's place."""
        code = _constructor(len(cls._fields)).replace(co_varnames=("_cls", *cls._fields))
        new = FunctionType(code, {"_new": tuple.__new__})
        new.__defaults__, new.__qualname__ = cls._defaults, cls.__name__
        setattr(cls, "__new__", staticmethod(new))  # noqa: B010
        record: _Record = new(cls, *values, **named)
        return record

    def __getnewargs__(self) -> tuple[object, ...]:
        return tuple(self)

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={value!r}" for name, value in self._asdict().items())
        return f"{type(self).__name__}({fields})"

    @classmethod
    def _make(cls, values: Iterable[object]) -> "_Record":
        return cls(*values)

    def _asdict(self) -> dict[str, object]:
        return dict(zip(self._fields, self, strict=True))

    def _replace(self, **changes: object) -> "_Record":
        record = tuple.__new__(type(self), map(changes.pop, self._fields, self))
        if changes:
            raise TypeError(f"{type(self).__name__} has no field {next(iter(changes))}")
        return record


@cache
def _constructor(size: int) -> CodeType:
    values = "".join(f"_{position}, " for position in range(size))
    code: CodeType = eval(f"lambda _cls, {values}: _new(_cls, ({values}))").__code__
    return code


if TYPE_CHECKING:
    from typing import NamedTuple
else:
    NamedTuple = _Record
