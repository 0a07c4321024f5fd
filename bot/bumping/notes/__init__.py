"""What a bump brings from upstream: the notes of its releases, and how the PR shows them."""
