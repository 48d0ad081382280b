"""Hashes a file's content, so that a record can refer to it without storing it.

Clients copy the whole file beside each edit. That would double the log, so a record's `data` holds
this fingerprint under `before` or `after`. Replay checks against it what it has chained, and
failing that finds the text in the line of the originals that the record came from.
"""

import hashlib


def fingerprint(text: str) -> str:
    return f"sha256:{hashlib.sha256(text.encode()).hexdigest()[:16]}"
