"""Finds, without writing, what a first real run would trip on."""

from bot.doctor.examination import examine

__all__ = ["examine"]
