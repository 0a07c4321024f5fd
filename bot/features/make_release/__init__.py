"""Making a release: its branch, candidates, notes and publication."""
