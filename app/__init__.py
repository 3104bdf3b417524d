"""The duotrack application. docs/architecture.md has its layers."""
