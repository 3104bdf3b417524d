"""What can be taken away from a run: a video, the weight plot, and a data set. No Qt."""
