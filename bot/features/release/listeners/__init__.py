"""What the bot does unasked for releases."""
