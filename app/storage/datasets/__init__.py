"""Benchmark sequences and exported data sets."""
