"""The web process: the webhook, health, metrics and the status page. It never calls GitHub."""
