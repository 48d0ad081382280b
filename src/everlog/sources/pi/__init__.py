"""pi: its sessions, each a tree of entries in one file of JSON lines."""
