"""The commands of holds, one file each."""
