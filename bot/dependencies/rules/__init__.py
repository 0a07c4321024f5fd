"""Holds, moves and rollbacks, as pure functions over plain facts."""
