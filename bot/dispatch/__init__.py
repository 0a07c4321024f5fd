"""Parse, authorise, run, reply: every way in ends here."""
