"""The viewer: pages over `Memory`, for one user's browser on this machine."""
