"""How a command is declared, once, for comments, the terminal and help alike."""

from bot.grammar.command import Command, FreeText, command, companions_option, reason_option

__all__ = ["Command", "FreeText", "command", "companions_option", "reason_option"]
