"""What one request may reach: a repository, its forge and configuration, the sources and the queue."""

from bot.context.base import Context
from bot.context.hosted import HostedContext, Services
from bot.context.local import LocalContext
from bot.context.project import Project

__all__ = ["Context", "HostedContext", "LocalContext", "Project", "Services"]
