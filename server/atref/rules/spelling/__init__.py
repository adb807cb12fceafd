"""Rules on an `@` that misses the file that was meant."""
