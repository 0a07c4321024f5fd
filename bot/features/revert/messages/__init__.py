"""The wording of reverts."""
