"""Which registries a repository installs its npm, Go, Cargo and conda packages from."""
