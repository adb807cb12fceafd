from atref.rules.catalog import Rule

RULE = Rule(
    "too-many-directories",
    "warning",
    "The entry is past MulmoTerminal's limit.",
    "Only the first 16 folders of `addDirs` that exist are passed on.",
    {
        ".mulmoterminal.json": '{"addDirs": [' + ", ".join(f'"../{n}"' for n in range(17)) + "]}\n",
        **{f"../{n}/": "" for n in range(17)},
    },
    rank=26,
)
