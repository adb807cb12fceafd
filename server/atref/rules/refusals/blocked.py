from atref.model.outcome import Reason
from atref.rules.catalog import Rule

RULE = Rule(
    "blocked",
    "warning",
    "A deny rule or `claudeMdExcludes` keeps the file out.",
    "The message points to the entry. An unreadable file is reported here too. A memory file that"
    " is itself excluded is only an info, as that is what the setting is for.",
    {
        "CLAUDE.md": "@private/notes.md\n",
        ".claude/settings.json": '{"permissions": {"deny": ["Read(private/**)"]}}\n',
        "private/notes.md": "Some text.\n",
    },
    rank=11,
    reasons=(Reason.UNREADABLE, Reason.EXCLUDED, Reason.DENIED),
)
