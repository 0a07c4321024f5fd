"""Turns what GitHub sends into jobs."""

from bot.dispatch.command_lines import command_lines
from bot.intake.comments import comment_job
from bot.intake.webhooks import jobs_for

__all__ = ["command_lines", "comment_job", "jobs_for"]
