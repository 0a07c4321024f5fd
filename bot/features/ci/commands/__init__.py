"""The commands of CI triage, one file each."""
