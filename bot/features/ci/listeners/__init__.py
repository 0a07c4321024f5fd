"""What the bot does unasked for CI triage."""
