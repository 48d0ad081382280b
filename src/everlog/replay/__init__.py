"""Rebuild the past states of a file from recorded reads and edits. See docs/forensics.md."""
