"""Finds a dependency's version in files of any format, by its name. Pure: bytes in, places out."""
