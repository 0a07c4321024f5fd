"""Packages that must move together, by the requirements that their releases declare."""
