"""Exchange the archive with another home, a shared folder or another host. See docs/sync.md."""
