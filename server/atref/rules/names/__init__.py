"""Rules on MCP resources and subagents."""
