"""Apply tombstones: find the forgotten bytes in the archive, and overwrite them.

`plan` searches the files, through `transcript` for each stream and `blanks` for each entry.
`sweep` then rewrites them, and purges the derived stores.
"""
