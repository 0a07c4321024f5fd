"""`make demo`: the real service on a sample project, against the tests' GitHub stand-in."""
