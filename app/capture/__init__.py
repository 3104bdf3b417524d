"""Sources of frames, recorded or live, and their pairing by time."""
