"""A recording's files, and writing them."""
