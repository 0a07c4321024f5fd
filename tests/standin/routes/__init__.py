"""The REST API. Importing an area registers its routes."""

from tests.standin.routes import activity, checks, git_data, graphql, issues, people, pulls, releases, repos
from tests.standin.routes.router import answer

__all__ = [
    "activity",
    "answer",
    "checks",
    "git_data",
    "graphql",
    "issues",
    "people",
    "pulls",
    "releases",
    "repos",
]
