"""The wording of releases."""
