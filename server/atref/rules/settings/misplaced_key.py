from atref.rules.catalog import Rule

RULE = Rule(
    "misplaced-key",
    "error",
    "The right key is in the wrong place.",
    "Unknown keys are ignored without a word. `deny` and `additionalDirectories` go under"
    " `permissions`, `addDirs` in a project's MulmoTerminal file, `mcpServers` in `.mcp.json`.",
    {".claude/settings.json": '{"deny": ["Read(.env)"]}\n'},
    rank=29,
)
