"""Security advisories in OSV's format: the records, which versions they cover, and where they come from."""
