"""Claude Code's world: memory files, settings, deny rules, folders, agents and servers."""
