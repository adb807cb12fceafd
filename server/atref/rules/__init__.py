"""The model turned into findings with fixes."""
