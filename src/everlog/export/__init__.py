"""Write records out as Markdown, JSONL or one HTML page, masked or as they are."""

FORMATS = ("markdown", "jsonl", "html")
