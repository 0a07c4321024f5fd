"""Steps that commands and listeners share."""
