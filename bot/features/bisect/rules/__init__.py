"""Decides what a bisection tests next, and what its results mean."""
