"""Claude Code. docs/sources.md says what each kind of line becomes."""
