"""The list of paths and its fuzzy ranking."""
