"""Reads how a Python project installs its packages: its indexes, its bounds and its Pythons."""
