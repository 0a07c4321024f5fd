"""The `relbot/pins` status on PRs that change a pin or the configuration."""
