"""What is kept on disk: recordings, track logs, data sets, calibrations and settings."""
