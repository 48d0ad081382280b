"""Commands that replay files and find commits and episodes."""
