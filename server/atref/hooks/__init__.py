"""atref inside Claude Code: its hook events, its running sessions, and installing the plugin.

Most events need no answer, and each starts a process. So the modules on that path (`answer`,
`event`, `store`, `folders`, `baseline`) import little but `json` and `os`.
"""
