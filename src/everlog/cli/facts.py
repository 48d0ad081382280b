"""The command for standing facts."""
