"""The words of `bisect`."""
