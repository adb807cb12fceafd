from atref.model.outcome import Reason
from atref.rules.catalog import Rule

RULE = Rule(
    "empty-target",
    "error",
    "The imported file has nothing in it.",
    "Front matter and comments are cut first, and a file with nothing left is skipped.",
    {"CLAUDE.md": "@todo.md\n", "todo.md": "<!-- later -->\n"},
    rank=14,
    reasons=(Reason.EMPTY,),
)
