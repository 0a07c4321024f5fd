"""The decisions of the scheduled check, as pure functions over plain facts."""
