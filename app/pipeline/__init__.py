"""Pair, align, track, publish: the one loop behind the window and the command line."""
