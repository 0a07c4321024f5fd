"""The scheduled check, its dashboard and `status`."""
