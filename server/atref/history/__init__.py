"""What git remembers: revisions and renames. Git is never run, and nor is any hook or filter."""
