"""Reads the settings of other update bots, one module for each."""
