"""Turns what GitHub sends into jobs."""

from bot.intake.comments import command_lines, comment_job
from bot.intake.webhooks import jobs_for

__all__ = ["command_lines", "comment_job", "jobs_for"]
