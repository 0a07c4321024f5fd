"""Finds the upstream release or commit that broke a bump."""
