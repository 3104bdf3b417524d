"""What the scene knows about the whole picture: its background, what moves before it, and who has just arrived."""
