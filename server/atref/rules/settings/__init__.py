"""Rules on config files."""
