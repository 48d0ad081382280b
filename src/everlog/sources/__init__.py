"""Each client's declaration, and its adapter: a pure function from archived lines to records.

`registry` finds them. Hooks import it, a declaration, `client_syntax` and `context_usage` on every
prompt, so those need only the standard library.
"""
