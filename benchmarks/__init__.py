"""`make bench`: each measure beside its baseline, in one run. docs/performance.md has the method."""
