"""The decisions of releases, as pure functions over plain facts."""
