"""GitHub Copilot CLI. docs/sources.md says what its events become."""
