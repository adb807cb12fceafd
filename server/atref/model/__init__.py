"""What each reference loads, or why not; the import graph; the whole context."""
