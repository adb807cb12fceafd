"""Rules on `atref-ignore` comments."""
