"""Commands that say where things stand."""
