"""What the bot does unasked for merging."""
