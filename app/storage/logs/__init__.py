"""Track logs, event lists and annotations."""
