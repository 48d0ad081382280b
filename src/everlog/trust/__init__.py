"""Forget, verify and repair. docs/privacy.md and docs/durability.md describe them."""
