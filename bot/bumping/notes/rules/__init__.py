"""Reads the text of changelogs, release notes and package metadata."""
