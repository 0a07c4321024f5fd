"""Rebasing a PR's branch."""
