"""Commands that find secrets and back up."""
