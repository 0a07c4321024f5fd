"""Turns a request for a version into a PR, for `bump`, the check and cherry-picks alike."""
