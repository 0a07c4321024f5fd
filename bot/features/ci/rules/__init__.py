"""The decisions of CI triage, as pure functions over plain facts."""
