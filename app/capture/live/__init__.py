"""Keeping cameras running, and pairing their frames as they arrive."""
