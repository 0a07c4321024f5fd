"""Decisions, as pure functions over plain facts."""
