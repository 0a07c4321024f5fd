"""The terminal: the commands that only it has, and the options and output that all commands share."""
