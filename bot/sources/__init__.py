"""What versions exist: git tags and branches, Python indexes, image registries."""
