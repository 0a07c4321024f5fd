"""The REST API. Importing an area registers its routes."""

from tests.standin.routes import checks, issues, people, pulls, repos
from tests.standin.routes.router import answer

__all__ = ["answer", "checks", "issues", "people", "pulls", "repos"]
