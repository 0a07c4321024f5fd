"""Merging a PR: at once, after a wait, or unasked."""
