"""Finds the pins in a repository that has no configuration yet."""
