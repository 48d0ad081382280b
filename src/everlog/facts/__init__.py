"""Standing facts: the user's own sentences that should be known in the next session unasked.

`statements` finds the candidates in one message, and `known` compares each with earlier ones.
`cache` keeps both results, and `standing` reads them as of a moment, under the user's `marks`.
"""
