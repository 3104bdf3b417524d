"""The `duotrack` command."""
