"""`audit`: which advisories affect each supported branch, and the PRs that fix them."""
