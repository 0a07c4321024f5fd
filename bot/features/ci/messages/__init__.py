"""The wording of CI triage."""
