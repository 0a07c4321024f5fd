"""One folder a feature, with its commands, listeners, rules, messages and steps."""
