"""Release branches: what may go in, putting it there, and what is in."""
