"""Footage that can be read in any order: videos, images, sequences, recordings and the demo."""
