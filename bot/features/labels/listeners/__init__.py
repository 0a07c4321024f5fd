"""What the bot does unasked for labels."""
