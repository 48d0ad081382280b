"""From a question to its hits. `ask` is the way in, and `pipeline` runs the steps."""

MODES = ("words", "hybrid", "deep", "auto")
ORDERS = ("time", "rank")
