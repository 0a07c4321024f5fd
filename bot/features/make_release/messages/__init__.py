"""What the `release` command says."""
