"""Opening and looking after PRs."""
