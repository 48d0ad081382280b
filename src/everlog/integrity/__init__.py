"""Check the archive and the index, and repair them. See docs/durability.md."""
