"""Rules on the entries of `additionalDirectories` and `addDirs`."""
