"""Commands that verify and forget."""
