"""Finds a request's route, checks its credentials, and pages its answer."""

import math
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from urllib.parse import unquote, urlencode

from tests.standin import schemas
from tests.standin.accounts import Token, at_least, presented_secret
from tests.standin.server import ApiError, Call, Response, not_found

REPO = "/repos/{owner}/{repo}"
APP_ONLY = "the App's JWT"


@dataclass
class Request:
    """What a route is given, besides the rest of its path's parameters."""

    github: Any
    call: Call
    token: Token | None = None
    repo: Any = None
    headers: dict[str, str] = field(default_factory=dict)  # of the answer

    def page(self, items: list, shape: Callable[[Any], dict]) -> list[dict]:
        size = min(int(self.call.query.get("per_page", 30)), 100)
        number, last = int(self.call.query.get("page", 1)), math.ceil(len(items) / size)
        if number < last:
            url = self.github.api_url + self.call.path
            self.headers["Link"] = ", ".join(
                f'<{url}?{urlencode(self.call.query | {"page": page})}>; rel="{relation}"'
                for relation, page in {"next": number + 1, "last": last}.items()
            )
        return [shape(item) for item in items[(number - 1) * size : number * size]]

    def in_state(self, items: Iterable) -> list:
        state = self.call.query.get("state", "open")
        return [item for item in items if state in {"all", "open" if item.open else "closed"}]

    def recent(self, items: Iterable) -> list:
        since = self.call.query.get("since")
        return [item for item in items if not since or item.updated_at >= datetime.fromisoformat(since)]

    def ordered(self, items: Iterable, direction: str) -> list:
        by = "updated_at" if self.call.query.get("sort") == "updated" else "created_at"
        descending = self.call.query.get("direction", direction) == "desc"
        return sorted(items, key=lambda item: (getattr(item, by), item.id), reverse=descending)


def first(items: Iterable):
    for item in items:
        return item
    raise not_found()


@dataclass(frozen=True)
class _Route:
    name: str
    pattern: re.Pattern
    handler: Callable
    needs: str
    role: str
    status: int


_routes: list[_Route] = []


def route(name: str, needs: str = "metadata=read", *, role: str = "read", status: int = 200):
    """`name` is as in GitHub's docs. An installation `needs` one of the permissions; a person, the `role`."""

    def parameter(found: re.Match) -> str:
        if found[1].endswith(("_number", "_id")):
            return rf"(?P<{found[1]}>\d+)"
        return f"(?P<{found[1]}>{'.+' if found[1] in {'branch', 'name', 'tag'} else '[^/]+'})"

    def register(handler: Callable) -> Callable:
        pattern = re.compile(re.sub(r"\{(\w+)\}", parameter, name))
        _routes.append(_Route(name, pattern, handler, needs, role, status))
        return handler

    return register


def answer(github, call: Call) -> Response:
    for candidate in _routes:
        if found := candidate.pattern.fullmatch(str(call)):
            break
    else:
        github.report(f"{call}: the stand-in has no such route")
        return not_found().response
    parameters = {
        name: int(value) if name.endswith(("_number", "_id")) else unquote(value)
        for name, value in found.groupdict().items()
    }
    try:
        with github.lock:
            request = _admit(github, call, candidate, parameters)
            data = candidate.handler(request, **parameters)
        response = Response.of(candidate.status, data, request.headers)
        call.wrote = call.method != "GET" and candidate.needs != APP_ONLY
        if candidate.name == "POST /graphql":  # githubkit has no schema for it
            call.wrote = call.json["query"].lstrip().startswith("mutation") and "errors" not in data
    except ApiError as refusal:
        response = refusal.response
    if candidate.name != "POST /graphql":
        github.check_later(schemas.exchange_problems, candidate.name, call, response)
    return response


def _admit(github, call: Call, wanted: _Route, parameters: dict) -> Request:
    request = Request(github, call)
    if wanted.needs == APP_ONLY:
        if not github.app:
            raise ApiError(404, "Integration not found")
        github.app.check_jwt(presented_secret(call.headers) or "")
    elif not (token := github.authenticate(call)):
        raise ApiError(401, "Requires authentication")
    else:
        request.token = token
        if token.scopes is not None:
            request.headers["X-OAuth-Scopes"] = ", ".join(token.scopes)
    if "repo" in parameters:
        request.repo = github.repos.get(f"{parameters.pop('owner')}/{parameters.pop('repo')}".lower())
        if not request.repo or (request.token and not request.token.sees(request.repo)):
            raise not_found()
    if request.token:
        _authorise(request, wanted)
    return request


def _authorise(request: Request, wanted: _Route) -> None:
    token, repo = request.token, request.repo
    if not token.is_installation:
        if repo and not at_least(repo.role(token.login), wanted.role):
            raise ApiError(403, f"Must have {wanted.role} access to the repository.")
        return
    is_public_read = request.call.method == "GET" and repo and not repo.private and wanted.role == "read"
    granted = any(map(token.grants, wanted.needs.split("; "))) and (not repo or token.covers(repo))
    if not granted and not is_public_read:
        headers = {"X-Accepted-GitHub-Permissions": wanted.needs}
        raise ApiError(403, "Resource not accessible by integration", headers=headers)
