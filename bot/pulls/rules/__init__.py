"""Pure decisions about a PR that several features share."""
