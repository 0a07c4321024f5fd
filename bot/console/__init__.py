"""What terminal commands share: their options, their progress display and their output."""
