"""What the bot does unasked for the scheduled check."""
