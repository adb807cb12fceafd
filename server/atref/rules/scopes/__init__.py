"""Rules on the `paths` of a file in `.claude/rules`."""
