"""What commit messages say, as pure functions."""
