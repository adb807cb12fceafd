from atref.rules.catalog import Rule

RULE = Rule(
    "ineffective-deny",
    "warning",
    "A `Read` deny rule cannot match.",
    "One leading `/` means the start folder; an absolute path needs `//`. `..`, `{a,b}`,"
    " variables and `\\` separators never match, and the tool's name is `Read` exactly.",
    {".claude/settings.json": '{"permissions": {"deny": ["Read(/etc/ssl/**)"]}}\n'},
    rank=31,
)
