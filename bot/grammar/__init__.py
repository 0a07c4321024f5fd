"""How a command is declared, once, for comments, the terminal and help alike."""

from bot.grammar.command import Command, FreeText, command, reason_option

__all__ = ["Command", "FreeText", "command", "reason_option"]
