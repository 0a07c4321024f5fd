"""Moving a dependency to the version that a person asks for."""
