"""Sorting failures, running jobs again, and rebasing."""
