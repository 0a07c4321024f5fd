"""The wording of the scheduled check."""
