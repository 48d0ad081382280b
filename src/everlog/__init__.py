"""Everlog."""
