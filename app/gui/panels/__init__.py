"""The side tabs and the status bar."""
