"""Finds the dependencies that a commit pins, with no configuration. Asks no source."""
