"""Adding a Python package to the files that list packages."""
