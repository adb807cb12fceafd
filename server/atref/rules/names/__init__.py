"""Rules on MCP resources and subagents, and on where references expand."""
