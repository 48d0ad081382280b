"""The command that clients call."""
