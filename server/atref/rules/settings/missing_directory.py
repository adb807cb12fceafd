from atref.rules.catalog import Rule

RULE = Rule(
    "missing-directory",
    "error",
    "An `addDirs` or `additionalDirectories` entry is not an existing folder.",
    "Entries are relative to the start folder and take no globs, quotes or variables. `~` expands"
    " in `additionalDirectories` only. In a worktree a committed `../x` points somewhere else.",
    {".mulmoterminal.json": '{"addDirs": ["../shared"]}\n'},
    rank=25,
)
