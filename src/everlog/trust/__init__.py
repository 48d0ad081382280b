"""Verify and forget."""
