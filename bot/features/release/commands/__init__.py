"""The commands of releases, one file each."""
