"""Continue a session: in its own client, with its files restored, or in another by a handoff."""
