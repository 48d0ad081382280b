"""Choose what a `forget` destroys, and write its tombstone. See docs/privacy.md."""
