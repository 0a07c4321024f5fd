"""One scanner a format: each takes a file's text, and yields what it sees there."""
