"""Text to references and JSON values, with offsets. No I/O, and it never fails."""
