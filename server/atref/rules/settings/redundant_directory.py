from atref.rules.catalog import Rule

RULE = Rule(
    "redundant-directory",
    "info",
    "The entry is inside the project, or repeated.",
    "It adds nothing, and can be removed.",
    {".mulmoterminal.json": '{"addDirs": ["."]}\n'},
    rank=28,
)
