"""The duotrack application: sources, storage, the tracking loop, the window and the command line."""
