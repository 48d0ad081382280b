"""Replay, commits and episodes."""
