"""Moving a dependency, or adding one."""
