"""Icons and the demo scene."""
