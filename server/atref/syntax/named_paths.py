"""Paths that Markdown names without `@`: in a link, in backticks, in code or in plain words.

These are for a reader, so the quirks of Claude Code's Markdown parser play no part.
"""

import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from atref.syntax import front_matter
from atref.syntax.named_blocks import fenced_blocks, lines_near
from atref.syntax.regex import lazy
from atref.syntax.shell_words import ShellWord, shell_words

MAX_LENGTH = 300
_MAX_STARTS = 4
_MARKUP = lazy(
    r"<!--(?P<comment>[^\n]{0,2000}?)-->"
    r"|`(?<!``)(?P<ticks>`*+) ?(?P<span>[^`\n]{1,2000}?) ?`(?P=ticks)(?!`)"
    # `](a.md "Title")` or `](<My Docs/a.md>)`
    r"|\]\([ \t]*+(?:<(?P<angled>[^<>\n]*+)>|(?P<bare>(?:[^\s()]|\([^\s()]*+\)){1,2000}+))"
    r"""(?=[ \t]*+(?:\)|["']))"""
    # `[label]: a.md`, and `<img src="a.png">`
    r"|^ {0,3}\[(?!\^)[^\[\]\n]{1,200}\]:[ \t]++(?P<defined>[^\s<>]++)"
    r"""(?=[ \t]*+(?:["'\r\n]|\Z))"""
    r'|<(?:img|a)\s[^<>]{0,300}?\b(?:src|href)="(?P<attribute>[^"\n]*+)"'
    r'|[@＠](?<![!-~].)(?:"[^"\n]*+"|(?:\\ |[^\s`\]])*+)',
    re.MULTILINE,
)
_LINKS = ("angled", "bare", "defined", "attribute")
# `${CLAUDE_SKILL_DIR}/`, `"$CLAUDE_PROJECT_DIR"/`, `${CLAUDE_PROJECT_DIR:-.}/` or `{baseDir}/`
_ANCHOR = (
    r"""(?:\$\{?(?P<variable>CLAUDE_[A-Z_]++)(?::-[^{}]*+)?\}?(?:\\?")?|\{(?P<base>baseDir)\})/"""
)
# `My Docs/[id].md`, without a `:12`, `::test` or `#part` at its end.
_SPAN = lazy(rf"(?:{_ANCHOR})?(?P<path>[^\s@:#][^:#]*+)(?:[:#][\w:.,()-]*+)?")
# A word such as `Makefile` may be a file. `build` is prose, also if a file has that name.
_MAY_BE_PATH = lazy(r"[./]|^[A-Z]\w*+$")
_TARGET = lazy(rf"(?:{_ANCHOR})?(?P<path>[^#?:]++)(?:[#?].*+|:\d[\d:-]*+)?")
_SHELL_PATH = lazy(rf"""(?:\\?["'])?(?:{_ANCHOR})?(?P<path>[^"'\\$`*?{{}}]++)(?:\\?["'])?""")
# Word characters with a `.` or `/` among them. `[id]`, `(group)` and `$team` are names of folders.
_RUN = lazy(
    rf"(?:{_ANCHOR}|(?<![\w~+%./-])(?=[\w~+%-]*+[./][\w./\[(`\s-]|[\w-]++/))"
    r"(?P<path>(?:[\w~+%./-]++|(?<=/)(?:\[\[?[\w.-]++\]\]?|\([\w-]++\)(?=/)|[@$](?=[a-z])))++)"
)
# Japanese has no spaces, so in `a.mdとb.md` a word ends after an extension.
_JAPANESE_WORD = lazy(r"(?:[^.]++|\.(?![A-Za-z0-9]++[^\x00-\x7f]))*+(?:\.[A-Za-z0-9]++)?")
# Where a path may start in `詳細はdocs/a.md`: after kana, or where ASCII begins.
_AFTER_JAPANESE = lazy(r"(?<=[ぁ-ん])(?![ぁ-ん])(?=\w|\.\.?/|~/)|(?<=[^\x00-\x7f])(?=[A-Za-z0-9])")
_EXTENSION = lazy(r"\.[A-Za-z]\w*$")
_HOOK_IN_YAML = lazy(r"""^[ \t]++(?:- )?command:[ \t]++(["']?)(.*?)\1[ \t\r]*+$""", re.MULTILINE)
_PATTERN_FIELD = lazy(r"^(?:paths|globs):.*+(?:\n[ \t-].*+)*+", re.MULTILINE)
# `├── a.md`, whose folder stands on some line above.
_TREE_BRANCH = ("─ ", "─", "-- ")
# The start of `/project:tm/clear`.
_COMMAND_PREFIX = lazy(r"(?a)(?<![\w./=-])/[\w:-]++(?<=:)\Z")


class Markup(Enum):
    """How a path is set in its text."""

    SPAN = auto()
    """All of an inline code span."""
    PROSE = auto()
    LINK = auto()
    """The target of a link or an image."""
    CODE = auto()
    """Part of a command or an example."""
    ARGUMENT = auto()
    """Part of a command that Claude Code itself runs, such as a hook or !`cat a.md`."""
    SCRIPT = auto()
    """The program or script that such a command cannot do without."""


class NamedPath(NamedTuple):
    start: int
    end: int
    name: str
    """The text of that span. It holds neither the anchor, nor a `#part` or `:12` at the end."""
    markup: Markup
    anchor: str = ""
    """What stands before the span: a variable's name, as `CLAUDE_PLUGIN_ROOT`, or `/`."""


def named_paths(
    text: str, runs_commands: bool = False, near: Sequence[int] | None = None
) -> Iterator[list[NamedPath]]:
    """Yield the readings of each place, longest first. A span comes before its own words.

    `runs_commands` is for a command or skill, in which Claude Code runs !`…`. With `near`, only
    the lines that hold one of those sorted offsets need be read.
    """
    done = front_matter.split(text)[1]
    if near is None or (near and near[0] < done) or "command:" in text[:done]:
        yield from _in_front_matter(text, done)
    for block in fenced_blocks(text):
        if block.start < done:
            continue
        for first, last in lines_near(text, done, block.start, near):
            yield from _between_blocks(text, first, last, runs_commands)
        if runs_commands and block.language == "!":
            yield from paths_in_command(text, *block.content)
        else:
            for first, last in lines_near(text, *block.content, near):
                yield from _words(text, first, last, Markup.CODE)
        done = block.end
    for first, last in lines_near(text, done, len(text), near):
        yield from _between_blocks(text, first, last, runs_commands)


def paths_in_command(text: str, first: int, last: int) -> Iterator[list[NamedPath]]:
    """Yield the paths in a shell command that Claude Code runs. It may lie in a JSON string."""
    for word in shell_words(text, first, last):
        yield from _in_shell_word(text, word)


def has_extension(name: str) -> bool:
    return _EXTENSION.search(name) is not None


def _between_blocks(
    text: str, done: int, last: int, runs_commands: bool
) -> Iterator[list[NamedPath]]:
    for part in _MARKUP.finditer(text, done, last):
        yield from _words(text, done, part.start(), Markup.PROSE)
        done = part.end()
        if part["span"]:
            if runs_commands and text.endswith("!", 0, part.start()):
                yield from paths_in_command(text, *part.span("span"))
            elif _MAY_BE_PATH.search(part["span"]):
                yield from _whole(_SPAN.fullmatch(text, *part.span("span")), Markup.SPAN)
                yield from _words(text, *part.span("span"), Markup.CODE)
        elif part["comment"]:
            yield from _words(text, *part.span("comment"), Markup.CODE)
        elif part.lastgroup in _LINKS:
            yield from _whole(_TARGET.fullmatch(text, *part.span(part.lastgroup)), Markup.LINK)
    yield from _words(text, done, last, Markup.PROSE)


def _in_front_matter(text: str, end: int) -> Iterator[list[NamedPath]]:
    """Leave out the patterns under `paths`, which have rules of their own."""
    done = 0
    for hook in _HOOK_IN_YAML.finditer(text, 0, end):
        yield from _in_fields(text, done, hook.start())
        yield from paths_in_command(text, *hook.span(2))
        done = hook.end()
    yield from _in_fields(text, done, end)


def _in_fields(text: str, first: int, last: int) -> Iterator[list[NamedPath]]:
    for field in _PATTERN_FIELD.finditer(text, first, last):
        yield from _words(text, first, field.start(), Markup.CODE)
        first = field.end()
    yield from _words(text, first, last, Markup.CODE)


def _in_shell_word(text: str, word: ShellWord) -> Iterator[list[NamedPath]]:
    whole = _SHELL_PATH.fullmatch(text, word.start, word.end)
    if whole and "=" not in whole["path"]:
        path = _path_of(whole, Markup.SCRIPT if word.is_needed else Markup.ARGUMENT)
        # The shell looks for a program without a `/` on the PATH.
        is_path = path.anchor or "/" in path.name or (word.place and has_extension(path.name))
        if is_path and _may_be_path(path):
            yield [path]
    else:
        yield from _words(text, word.start, word.end, Markup.ARGUMENT)


def _whole(match: re.Match[str] | None, markup: Markup) -> Iterator[list[NamedPath]]:
    if match and _may_be_path(path := _path_of(match, markup)):
        yield [path]


def _path_of(match: re.Match[str], markup: Markup) -> NamedPath:
    start, end = match.span("path")
    anchor = match["variable"] or match["base"] or ""
    if not anchor and match.string[start] == "/":
        start, anchor = start + 1, "/"
    return NamedPath(start, end, match.string[start:end], markup, anchor)


def _words(text: str, first: int, last: int, markup: Markup) -> Iterator[list[NamedPath]]:
    for run in _RUN.finditer(text, first, last):
        name = run["path"].rstrip(".")
        is_anchored = run.start("path") != run.start()
        if not (is_anchored or "/" in name or "." in name) or len(name) > MAX_LENGTH:
            continue
        path = _path_of(run, markup)
        if _is_part_of_more(text, run.start(), run.start("path") + len(name)):
            continue
        for readings in [[path]] if name.isascii() else _japanese_readings(text, path):
            if paths := list(filter(_may_be_path, map(_without_full_stop, readings))):
                yield paths


def _japanese_readings(text: str, run: NamedPath) -> Iterator[list[NamedPath]]:
    for word in _JAPANESE_WORD.finditer(text, run.start, run.end):
        start, end = word.span()
        first_slash = start + (word[0] + "/").index("/")
        later = [found.start() for found in _AFTER_JAPANESE.finditer(text, start + 1, end)]
        anchor = run.anchor if start == run.start else ""
        starts = [] if anchor else [at for at in later if at < first_slash][-_MAX_STARTS:]
        yield [NamedPath(at, end, text[at:end], run.markup, anchor) for at in (start, *starts)]


def _without_full_stop(path: NamedPath) -> NamedPath:
    name = path.name.rstrip(".")
    return path if name == path.name else path._replace(end=path.start + len(name), name=name)


def _is_part_of_more(text: str, start: int, end: int) -> bool:
    """Tell a piece of `@a.md`, `$DIR/a.md`, `*.test.ts`, `src/a{b,c}`, a URL, a call or a tree.

    The end of a command's name is such a piece too.
    """
    before, after = text[max(start - 1, 0) : start], text[end : end + 1]
    if before == after == "*":
        return False
    is_lone = "/" not in text[start:end]
    goes_on = after in tuple("*{<$\\@") or (is_lone and after in tuple("(["))
    return (
        before in tuple("@＠$\\}")
        or (before == "*" and text[start] in "./-_")
        or (before in tuple(">)]:") and text[start] in "/.-")
        or (before == ":" and bool(_COMMAND_PREFIX.search(text, max(start - MAX_LENGTH, 0), start)))
        or (goes_on and text[end - 1] != "/" and not text.startswith(("**", "<br"), end))
        or (is_lone and text.endswith(_TREE_BRANCH, 0, start))
    )


def _may_be_path(path: NamedPath) -> bool:
    name = path.name
    if name.startswith("/") or not name.strip("./~") or len(name) > MAX_LENGTH:
        return False
    if path.markup is Markup.LINK:
        return True
    if path.anchor:
        # `/ship` is a command, and `/api/users` a route.
        return path.anchor != "/" or has_extension(name) or name.endswith("/")
    return path.markup is Markup.SPAN or "/" in name or has_extension(name)
