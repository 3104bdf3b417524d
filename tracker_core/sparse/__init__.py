"""Sparse coding, and the trackers from the papers that are built on it."""
