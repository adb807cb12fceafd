"""MCP connections, approvals and their cache. The only importer of `mcp`."""
