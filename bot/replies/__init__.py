"""All wording. Pure functions from facts to Markdown."""
