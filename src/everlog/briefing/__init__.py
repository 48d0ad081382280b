"""What a fresh session is told: where we are, marks, notes and the aging briefing.

Hooks import `headline`, `topics` and `now`, which need only the standard library. The other
modules read the index, and prepare what those show.
"""
