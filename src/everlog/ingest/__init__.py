"""Capture files into the originals, and parse those into records. `home.writer` runs both."""
