"""Declares the sources that are only read: exports, files of the user's own, and Everlog's."""

from everlog.sources.declaration import Client

AIDER = Client("aider", "Aider", "everlog.sources.aider:ADAPTER", version=2, order=60)
CHATGPT = Client("chatgpt", "ChatGPT", "everlog.sources.chatgpt:ADAPTER", version=2, order=60)
CLAUDE_AI = Client(
    "claude-ai", "Claude.ai", "everlog.sources.claude_ai:ADAPTER", version=2, order=61
)
GENERIC = Client("generic", "generic", "everlog.sources.generic:ADAPTER", version=2, order=90)
CSV = Client("csv", "CSV", "everlog.sources.tables:ADAPTER", version=GENERIC.version, order=91)
OWN = Client("everlog", "Everlog", "everlog.sources.own:ADAPTER", order=91)
