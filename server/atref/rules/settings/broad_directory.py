from atref.rules.catalog import Rule

RULE = Rule(
    "broad-directory",
    "warning",
    "The entry opens a parent of the project, the home folder or the root.",
    "Claude's tools may then work on all of it. atref does not index such a folder.",
    {".mulmoterminal.json": '{"addDirs": [".."]}\n'},
    rank=27,
)
