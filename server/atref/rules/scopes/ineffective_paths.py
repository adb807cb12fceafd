import os
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from atref.claude.memory_files import path_patterns
from atref.files.paths import has_drive, is_within, relative, resolve
from atref.model.memory_document import MemoryDocument
from atref.model.outcome import Reason
from atref.model.rule_scope import RuleScope
from atref.model.snapshot import Snapshot
from atref.rules.finding import Finding, Fix, ready
from atref.rules.rule import Rule, RuleName
from atref.syntax import front_matter
from atref.syntax.edits import Edit, apply_edits
from atref.syntax.front_matter import key_at
from atref.syntax.lines import LINE_END, line_around, newline_of
from atref.syntax.pattern_list import Pattern, patterns_in, spell_path
from atref.syntax.quoting import code
from atref.syntax.regex import lazy

RULE = Rule(
    RuleName.INEFFECTIVE_PATHS,
    "warning",
    "A rule's `paths` do not do what they say.",
    "The rule always loads if its front matter does not parse, is not at the very top, or has"
    " another key such as `globs`. A pattern never matches with `./`, `../`, `~/`, an absolute"
    " path, `\\` separators, an extended glob or the brackets of `app/[id]`, and only commas or"
    " a list separate patterns. In an added folder, a rule with `paths` never loads.",
    {
        ".claude/rules/api.md": '---\npaths: ["./src/**"]\n---\nKeep it small.\n',
        "src/a.ts": "Some text.\n",
    },
    reasons=(Reason.ADDED_RULE,),
)

_ALWAYS = "This rule always loads: "
_OTHER_KEYS = "((?i:paths?|globs?|applyTo|file_?patterns?))"
_EVERYTHING = ("", "*", "**", "**/*", "null", "[]")
# Front matter with `paths` that has only blank lines, comments or a heading before it.
_LATE_FRONT_MATTER = lazy(
    r"(?:[ \t]*+(?:<!--.*?-->[ \t]*+|#.*+)?\r?\n){0,10}?[ \t]*+(---[ \t]*\r?\n"
    r"(?:[\w-]+:.*\n){0,10}?(paths):.*\n(?:.*\n){0,200}?---.*\n?)"
)
# `@(a|b)` or `!(a)`, but not the folder `(shop)`.
_EXTENDED = lazy(r"([@+!*?])\(([^()]*)\)")
# The first `\` of `src\api\*.ts`, but not that of `\[id\]`.
_SEPARATOR = lazy(r"\\(?=[\w*.])")


class Flaw(NamedTuple):
    cause: str
    mended: str | None = None
    is_safe: bool = False


def check_scope(snapshot: Snapshot, document: MemoryDocument) -> Iterator[Finding]:
    text = document.text
    if not document.file.parsed.path_patterns:
        mistake = _broken(text) or _other_key(text) or _not_at_top(text) or _lone_returns(text)
        yield from filter(None, [mistake])
        return
    scope = RuleScope(snapshot, document)
    value = front_matter.fields(text, "paths")["paths"]
    if isinstance(value, str) and (finding := _on_several_lines(text, scope.patterns)):
        yield finding
        return
    for pattern in scope.patterns:
        if flaw := flaw_of(scope, pattern):
            cause, new, is_safe = flaw
            fix = Fix(f"Write {code(new)}", (pattern.replaced_by(new),), is_safe) if new else None
            message = f"This never matches: {cause}." + (f" Write {code(new)}." if new else "")
            yield Finding(RULE, pattern.start, pattern.end, message, ready(fix))


def _broken(text: str) -> Finding | None:
    key = key_at(text, "paths")
    if not key or front_matter.fields(text, "paths") or _means_everything(text, "paths"):
        return None
    bare = [pattern for pattern in patterns_in(text) if not pattern.quote and pattern.text]
    edits = [pattern.replaced_by(pattern.text) for pattern in bare]
    edits = [edit for edit in edits if edit.text != text[edit.start : edit.end]]
    if edits and front_matter.fields(apply_edits(text, edits), "paths"):
        message = f"{_ALWAYS}without quotes this is not YAML, so the front matter is dropped."
        fix = Fix("Put the patterns in quotes", tuple(edits), is_safe=True)
        return Finding(RULE, edits[0].start, edits[0].end, message, ready(fix))
    message = f"{_ALWAYS}its front matter is not valid YAML."
    return Finding(RULE, key.start(), key.start("value") - 1, message)


def _other_key(text: str) -> Finding | None:
    key = None if key_at(text, "paths") else key_at(text, _OTHER_KEYS)
    # Cursor's `alwaysApply` says that the author wants just that.
    if not key or front_matter.fields(text, "alwaysApply").get("alwaysApply") is True:
        return None
    if _means_everything(text, re.escape(key[1])):
        return None
    message = f"{_ALWAYS}Claude Code reads `paths`, and not {code(key[1])}."
    fix = Fix("Write `paths`", (Edit(*key.span(1), "paths"),))
    return Finding(RULE, *key.span(1), message, ready(fix))


def _lone_returns(text: str) -> Finding | None:
    if not front_matter.has_lone_returns(text) or not path_patterns(LINE_END.sub("\n", text)):
        return None
    message = f"{_ALWAYS}its lines end in CR alone, so it has no front matter. Save it with LF."
    return Finding(RULE, *line_around(text, 0), message)


def _not_at_top(text: str) -> Finding | None:
    late = None if front_matter.split(text)[0] else _LATE_FRONT_MATTER.match(text)
    if not late or not late.start(1) or _means_everything(late[1], "paths"):
        return None
    block = late[1] if late[1].endswith("\n") else late[1] + newline_of(text)
    lead = text[: late.start(1)]
    edit = Edit(0, late.end(), block + (lead if lead.strip() else ""))
    message = f"{_ALWAYS}front matter counts only at the very start of the file."
    return Finding(RULE, *late.span(2), message, ready(Fix("Move it to the top", (edit,))))


def _means_everything(text: str, key: str) -> bool:
    return all(pattern.text in _EVERYTHING for pattern in patterns_in(text, key))


def _on_several_lines(text: str, patterns: list[Pattern]) -> Finding | None:
    """Lines of one string, as after `paths: |`, make one pattern."""
    key, written = key_at(text, "paths"), [pattern for pattern in patterns if pattern.text]
    gaps = (text[a.end : b.start] for a, b in pairwise(written))
    if not key or all("," in gap for gap in gaps):
        return None
    newline = newline_of(text)
    items = "".join(f"{newline}  - {_quoted(pattern.text)}" for pattern in written)
    fix = Fix(
        "Make it a list", (Edit(key.start("value"), line_around(text, written[-1].end)[1], items),)
    )
    message = "This never matches: only commas or a list separate patterns, and lines do not."
    return Finding(RULE, written[0].start, written[-1].end, message, ready(fix))


def _quoted(glob: str) -> str:
    return '"' + Pattern(0, 0, glob, '"', is_whole=True).replaced_by(glob).text + '"'


def flaw_of(scope: RuleScope, pattern: Pattern) -> Flaw | None:
    """Say why a pattern cannot match what it names, whatever files there are."""
    glob = pattern.text
    if glob.startswith("./"):
        return Flaw("a pattern takes no `./`", glob[2:] or None, is_safe=True)
    flaw = _outside(scope, glob) or _foreign_syntax(glob) or _brackets(scope, glob)
    # Such a name may really exist.
    return flaw if flaw and next(scope.matches(glob), None) is None else None


def _outside(scope: RuleScope, glob: str) -> Flaw | None:
    # One leading `/` only anchors a pattern, so `/src` is not absolute.
    is_in_a_home = glob.startswith(("/home/", "/Users/")) and scope.follow(glob.split("/")[1:2])[1]
    is_absolute = has_drive(glob) or is_in_a_home or is_within(os.path.normpath(glob), scope.owner)
    if not (is_absolute or glob.startswith("~/") or ".." in glob.split("/")):
        return None
    # With `..` the writer may have started from the rule's own folder.
    bases = (scope.owner, os.path.join(scope.owner, ".claude", "rules"))
    paths = [resolve(glob, base, scope.home) for base in bases]
    inside = (relative(path, scope.owner) for path in paths if is_within(path, scope.owner))
    mended = next((line for line in inside if next(scope.matches(line), None)), None)
    return Flaw("a pattern names files inside the project, from its top", mended)


def _foreign_syntax(glob: str) -> Flaw | None:
    if _SEPARATOR.search(glob):
        return Flaw("folders are separated by `/`", _SEPARATOR.sub("/", glob), is_safe=True)
    if extended := _EXTENDED.search(glob):
        choices = f"{{{extended[2].replace('|', ',')}}}" if "|" in extended[2] else extended[2]
        mended = glob.replace(extended[0], choices) if extended[1] in "@+" else None
        return Flaw("Claude Code takes no extended globs", mended)
    words = glob.split()
    if len(words) > 1 and all("*" in word or word.endswith("/") for word in words):
        return Flaw("only commas or a list separate patterns", ", ".join(words))
    return None


def _brackets(scope: RuleScope, glob: str) -> Flaw | None:
    names = glob.split("/")
    for index, name in enumerate(names):
        if "[" not in name or "\\" in name or "*" in name:
            continue
        mended = [*names[:index], *(n if "*" in n else spell_path(n) for n in names[index:])]
        if next(scope.matches("/".join(mended[: index + 1])), None):
            cause = f"{code(name)} is read as a choice of characters"
            return Flaw(cause, "/".join(mended), is_safe=True)
    return None
