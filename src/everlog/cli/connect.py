"""Commands that wire Everlog into clients."""
