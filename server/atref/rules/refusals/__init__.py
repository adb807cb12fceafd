"""Rules on a target that is there and does not load."""
