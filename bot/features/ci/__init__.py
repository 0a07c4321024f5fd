"""Sorting a PR's CI failures, and running failed jobs again."""
