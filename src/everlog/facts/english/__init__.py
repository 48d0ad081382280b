"""English clauses, and the cues that make one salient."""
