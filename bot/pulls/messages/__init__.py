"""What is said about any PR that the bot opens."""
