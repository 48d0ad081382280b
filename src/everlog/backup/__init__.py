"""One file that holds the archive."""
