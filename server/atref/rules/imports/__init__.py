"""Rules on an import that loads."""
