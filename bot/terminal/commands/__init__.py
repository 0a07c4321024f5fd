"""Commands that exist only in a terminal. One file a command, named after it."""
