"""Cline's command-line client."""
