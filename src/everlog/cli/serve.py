"""The command that opens the viewer."""
