"""What clients call at each start, prompt and turn."""
