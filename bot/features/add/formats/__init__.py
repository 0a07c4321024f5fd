"""Add a Python requirement to a file, written as its neighbours are. Pure: bytes in, bytes out."""

from bot.features.add.formats.editing import Added, add_requirement

__all__ = ["Added", "add_requirement"]
