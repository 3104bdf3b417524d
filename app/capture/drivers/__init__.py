"""One module for each kind of live camera."""
