"""Words, sentences, excerpts and cue phrases, for every package that reads prose.

Hooks import this on every prompt. It therefore uses only the standard library, and leaves a large
pattern to be compiled when a text first needs it.
"""
