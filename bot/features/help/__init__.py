"""The list of commands, and the manual of each."""
