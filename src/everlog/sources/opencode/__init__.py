"""OpenCode: the conversation rows of its database, and the files of `opencode export`."""
