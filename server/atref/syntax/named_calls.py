"""The names by which instructions call a subagent, a command, a skill or a script."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from atref.syntax import front_matter
from atref.syntax.named_blocks import fenced_blocks, lines_near
from atref.syntax.regex import lazy

# Each pattern starts with a literal where it can, as that is searched for many times faster.
_NAME = r"(?P<name>[A-Za-z0-9][A-Za-z0-9_-]{0,99}+(?::{1,2}[A-Za-z0-9][A-Za-z0-9_-]{0,99}+){0,5}+)"
# What follows makes the word a path, a pattern or a placeholder.
_ENDS = r"(?<![-_])(?![/{<$\[=]|\*(?!\*)|[.:][A-Za-z0-9{<$\[]|:\*(?!\*)|\.\.\.)"
_SUBAGENT_TYPE = lazy(rf"""subagent_type[`*"'\\]*+ ?[=:] ?[`*"'\\ ]*+{_NAME}{_ENDS}""")
_SKILL_TOOL = lazy(rf"""Skill\((?:(?:skill|command) ?[=:] ?)?["']?/?{_NAME}{_ENDS}""")
# `/ship` after a space, a quote, a bracket, `*`, `|` or any character that is not ASCII.
_SLASH = lazy(rf"""/(?<![!#-&)+-Z\\-_a-{{}}~]/)(?<!\]\(/)(?<!\w\*/){_NAME}{_ENDS}""")
_FIELD = lazy(r"^(agent|skills):(.*+(?:\n[ \t-].*+)*+)", re.MULTILINE)
_ITEM = lazy(rf"""#.*+|(?<![^\s,\["']){_NAME}{_ENDS}""")
_AGENT_TOOL = lazy(r"\b(?:Agent|Task)\(([^()\n]*+)\)")
_NOUN = lazy(r"gents?\b|kills?\b|エージェント|スキル")
_BEFORE_NOUN = lazy(
    rf"""(?<![A-Za-z0-9_./@:-]){_NAME}[`*"'」]*+(?: (?:[Ss]ub-?)?[AaSs]|[ 　]?(?:サブ)?)\Z"""
)
_AFTER_NOUN = lazy(rf"""[*:]*+ (?:`|\*\*){_NAME}{_ENDS}""")
# `code-reviewer` in backticks, in bold, or alone in a cell of a table.
_SET_APART = lazy(r"[`*|] ?(?P<name>[a-z][a-z0-9]*+(?:[-_:][a-z0-9]++){1,9}+)(?=`|\*\*| *+\|)")
_WITH_VALUE = "--filter|-F|--workspace|--prefix|--cwd|--dir|-C|-f"
_FLAGS = r"(?: (?:(?:{})[ =]\S++|--?[\w=-]++))*+"
_SCRIPT = r"(?P<name>[A-Za-z0-9_](?:[A-Za-z0-9_:/-]|\.(?=\w)){0,99}+)(?![*{<$\[=(]|\.\.)(?<![-:/])"
# npm's `-w` takes a workspace, and pnpm's takes nothing.
_FLAGS_BY_TOOL = {
    tool: _FLAGS.format(f"{_WITH_VALUE}|-w" if tool == "npm" else _WITH_VALUE)
    for tool in ("npm", "pnpm", "yarn", "bun", "make", "just")
}
_RUNNERS = {
    tool: lazy(rf"{tool}{flags}(?P<verb> run(?:-script)?+{flags})?+ {_SCRIPT}")
    for tool, flags in _FLAGS_BY_TOOL.items()
}
# What stands before a command: the start of a code span or a line, a prompt, or another command.
_COMMAND_START = lazy(r"(?:(?P<span>(?<![\"-')+-{}~])`)|^[ \t]*+(?:\$ )?)(?:[^`\n#]*&& )?\Z")
_REACH = 120


class Callee(Enum):
    """What answers to a name."""

    SUBAGENT = "subagent"
    COMMAND = "command or skill"
    PACKAGE_SCRIPT = "script"
    MAKE_TARGET = "target"
    JUST_RECIPE = "recipe"


IN_PROSE = (Callee.SUBAGENT, Callee.COMMAND)
"""What a sentence may call by its bare name."""


class Phrasing(Enum):
    """How plainly the text says that a word is such a name."""

    FIELD = auto()
    """`subagent_type: reviewer`, `Skill(deploy)`, or front matter."""
    INVOCATION = auto()
    """`/ship`, `npm run verify` or `make test`."""
    SHORTHAND = auto()
    """`pnpm verify`, which may also run a program."""
    WORDED = auto()
    """As in "the reviewer agent"."""
    SET_APART = auto()
    """A word such as `code-reviewer` in backticks or bold, which may be anything."""


class NamedCall(NamedTuple):
    start: int
    end: int
    name: str
    callees: tuple[Callee, ...]
    phrasing: Phrasing

    @property
    def is_rejected(self) -> bool:
        """Claude Code takes no subagent with `::` in its name, whatever is installed."""
        is_subagent = self.phrasing is Phrasing.FIELD and Callee.SUBAGENT in self.callees
        return is_subagent and "::" in self.name


def named_calls(text: str, prose_near: Sequence[int] | None = None) -> list[NamedCall]:
    """List the words that may be such names, in the order of the text.

    With `prose_near`, prose is read only on the lines that hold one of those sorted offsets.
    """
    calls = [*_in_front_matter(text), *_in_tool_calls(text), *_scripts(text)]
    for first, last in lines_near(text, 0, len(text), prose_near):
        calls += _in_prose(text, first, last)
    by_start = {call.start: call for call in reversed(calls)}
    return [by_start[start] for start in sorted(by_start)]


def _call(match: re.Match[str], phrasing: Phrasing, *callees: Callee) -> NamedCall:
    return NamedCall(*match.span("name"), match["name"], callees, phrasing)


def _in_front_matter(text: str) -> Iterator[NamedCall]:
    end = front_matter.split(text)[1]
    if not any(word in text[:end] for word in ("agent:", "skills:", "Agent(", "Task(")):
        return
    lists = [(field.span(2), field[1] == "agent") for field in _FIELD.finditer(text, 0, end)]
    lists += [(tool.span(1), True) for tool in _AGENT_TOOL.finditer(text, 0, end)]
    for (first, last), is_subagent in lists:
        callee = Callee.SUBAGENT if is_subagent else Callee.COMMAND
        # The search cannot look behind its start, so it is given the text from there.
        for item in _ITEM.finditer(text[first:last]):
            if name := item["name"]:
                start = first + item.start()
                yield NamedCall(start, start + len(name), name, (callee,), Phrasing.FIELD)


def _in_tool_calls(text: str) -> Iterator[NamedCall]:
    for match in _SUBAGENT_TYPE.finditer(text) if "subagent_type" in text else ():
        yield _call(match, Phrasing.FIELD, Callee.SUBAGENT)
    for match in _SKILL_TOOL.finditer(text) if "Skill(" in text else ():
        yield _call(match, Phrasing.FIELD, Callee.COMMAND)
    for match in _SLASH.finditer(text):
        yield _call(match, Phrasing.INVOCATION, Callee.COMMAND)


def _in_prose(text: str, start: int, end: int) -> Iterator[NamedCall]:
    for noun in _NOUN.finditer(text, start, end):
        callee = Callee.SUBAGENT if noun[0][0] in "gエ" else Callee.COMMAND
        floor = max(noun.start() - _REACH, 0)
        first = max(floor, text.rfind(" ", floor, max(noun.start() - len(" sub-a "), 0)))
        before = _BEFORE_NOUN.search(text, first, noun.start())
        for match in filter(None, (before, _AFTER_NOUN.match(text, noun.end()))):
            yield _call(match, Phrasing.WORDED, callee)
    for match in _SET_APART.finditer(text, start, end):
        yield _call(match, Phrasing.SET_APART, *IN_PROSE)


def _scripts(text: str) -> Iterator[NamedCall]:
    blocks: list[int] | None = None
    runners = (runner for tool, runner in _RUNNERS.items() if f"{tool} " in text)
    for match in (match for runner in runners for match in runner.finditer(text)):
        start, tool = match.start(), match[0].partition(" ")[0]
        if re.match(r"[A-Za-z0-9_-]", text[max(start - 1, 0) : start]):
            continue
        if match["verb"] and tool in ("npm", "pnpm"):
            yield _call(match, Phrasing.INVOCATION, Callee.PACKAGE_SCRIPT)
            continue
        # "make sure" and "just run" are English, except where a command starts.
        line = text[max(start - _REACH, 0) : start].rpartition("\n")[2]
        if tool == "npm" or not (lead := _COMMAND_START.search(line)):
            continue
        if not lead["span"]:
            blocks = _shell_blocks(text) if blocks is None else blocks
            if bisect_right(blocks, start) % 2 == 0:
                continue
        if tool not in ("make", "just"):
            yield _call(match, Phrasing.SHORTHAND, Callee.PACKAGE_SCRIPT)
        elif not match["verb"]:
            callee = Callee.MAKE_TARGET if tool == "make" else Callee.JUST_RECIPE
            yield _call(match, Phrasing.INVOCATION, callee)


def _shell_blocks(text: str) -> list[int]:
    """List the start and the end of each fenced block of commands."""
    shells = (block for block in fenced_blocks(text) if block.may_hold_commands)
    return [offset for block in shells for offset in block.content]
