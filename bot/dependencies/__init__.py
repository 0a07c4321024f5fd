"""What a commit pins, what may be pinned, and editing it."""
