"""A language server and command line for Claude Code's `@` references."""

__version__ = "0.1.0"
