"""Rules on where references expand."""
