"""The pictures and the plot."""
