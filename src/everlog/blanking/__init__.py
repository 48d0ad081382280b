"""Apply tombstones: find the forgotten bytes in the archive, and overwrite them."""
