"""The optional language model reads finished sessions. What it can prove is stored as records."""
