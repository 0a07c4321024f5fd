"""The commands of the scheduled check, one file each."""
