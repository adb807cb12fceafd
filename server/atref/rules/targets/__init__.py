"""Rules on any reference that loads."""
