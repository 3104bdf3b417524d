"""Align and track one pair; targets and their histories. No threads."""
