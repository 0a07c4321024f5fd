"""Whether a PR may merge: small rules over plain facts, each of which reports all that it finds."""
