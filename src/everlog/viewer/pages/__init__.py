"""One function for each page: read from `Memory`, and hand the result to a template."""
