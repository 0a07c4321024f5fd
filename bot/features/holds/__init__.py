"""Keeping a version out for a while."""
