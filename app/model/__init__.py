"""The values that every layer shares: frames, addresses, events and annotations."""
