"""The default tracker: per-camera filters propose, joint sparse codes verify, reliability weighs."""
