"""Cursor: its agent's transcripts, and the conversation rows of the editor's database."""
