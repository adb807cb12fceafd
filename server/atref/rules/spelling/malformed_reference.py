from atref.rules.catalog import Rule
from atref.rules.finding import Finding
from atref.rules.miss import Cause, Miss
from atref.syntax.intended_paths import Misspelling

RULE = Rule(
    "malformed-reference",
    "error",
    "The reference is written in a form that Claude Code does not know.",
    "Such forms are `＠`, `@ x`, `@import x`, `\\` separators, `file://`, `$PWD`, `$HOME` and"
    " `:12`. An import must also start with an ASCII letter, a digit or one of `. _ - / ~/`,"
    " and a bare mention must end in an ASCII letter, a digit or `_`.",
    {"CLAUDE.md": "@設計.md\n", "設計.md": "Some text.\n"},
    rank=5,
)

_SENTENCES = {
    Misspelling.WIDE_AT: "Claude Code does not take the full-width `＠`.",
    Misspelling.DOUBLE_AT: "the `@` is doubled.",
    Misspelling.GAP: "a space follows the `@`.",
    Misspelling.KEYWORD: "Claude Code has no such keyword; the path follows the `@`.",
    Misspelling.FILE_URL: "Claude Code takes paths, not `file://` URLs.",
    Misspelling.VARIABLE: "this variable is not filled in here.",
    Misspelling.BACKSLASH: "a backslash neither separates folders nor escapes here.",
    Misspelling.LINE_SUFFIX: "a line number after `:` is taken as part of the name.",
}


def check_miss(miss: Miss) -> Finding | None:
    if miss.cause is Cause.ODD_NAME:
        has_mark = "#" in miss.intended.path
        return miss.respelt(
            RULE, "a `#` always ends the path." if has_mark else miss.document.dialect.name_rule
        )
    return miss.respelt(RULE, _SENTENCES[miss.cause]) if miss.cause in _SENTENCES else None
