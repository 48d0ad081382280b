"""Edit the clients' settings."""
