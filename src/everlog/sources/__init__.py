"""One adapter for each client: a pure function from archived lines to records.

`registry` lists the adapters. Hooks import `client_syntax` and `context_usage` on every prompt,
so those two need only the standard library.
"""
