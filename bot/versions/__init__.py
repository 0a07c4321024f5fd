"""How versions are read and compared. Pure."""
