"""GitHub never delivers a webhook again by itself. The sweep asks what happened, and queues what is new."""

from bot.intake.sweep.sweeper import Marks, Sweeper

__all__ = ["Marks", "Sweeper"]
