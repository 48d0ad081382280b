"""Where we are, and the briefing."""
