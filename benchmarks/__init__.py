"""`make bench`: each measure beside its baseline. docs/operations/performance.md has the method."""
