"""What one request may reach: a repository, its forge and configuration, the sources and the queue."""

from bot.context.base import Context
from bot.context.hosted import HostedContext, Services
from bot.context.local import LocalContext

__all__ = ["Context", "HostedContext", "LocalContext", "Services"]
