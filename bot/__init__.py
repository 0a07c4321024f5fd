"""relbot: a release-management bot for GitHub."""

__version__ = "0.1.0"
