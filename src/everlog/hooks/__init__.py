"""What clients run on each event. See docs/where-we-are.md.

Every prompt waits for this, so only the standard library is imported until there is a reason.
"""
