"""What landed, and what became of it."""
