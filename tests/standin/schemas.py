"""Checks traffic against GitHub's published schemas, as githubkit packages them."""

import re
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Union

from pydantic import TypeAdapter, ValidationError

from tests.standin.server import Call, Response

API_VERSION = "2022-11-28"
_PACKAGE = "githubkit_schemas.v2022_11_28"
_AREAS = (
    "issues",
    "pulls",
    "repos",
    "apps",
    "checks",
    "actions",
    "users",
    "teams",
    "reactions",
    "search",
    "git",
)

# This route's own schema leaves out `closed`, `merged` and other events that GitHub documents.
_RESPONSES = {"GET /repos/{owner}/{repo}/issues/{issue_number}/events": "list[IssueEvent]"}


@dataclass(frozen=True)
class _Operation:
    query: frozenset[str]
    request: TypeAdapter | None
    response: TypeAdapter | None


def exchange_problems(route: str, call: Call, response: Response) -> list[str]:
    """`route` is the operation as GitHub's docs write it: `GET /repos/{owner}/{repo}`."""
    operation = _operation(route)
    problems = [f"unknown query parameter {name}" for name in call.query.keys() - operation.query]
    if call.headers.get("x-github-api-version") != API_VERSION:
        problems.append(f"the request does not ask for version {API_VERSION}")
    if call.body and operation.request:
        problems += _problems("request", operation.request, call.body, extra="forbid")
    if response.status < 300 and response.body and operation.response:
        problems += _problems("response", operation.response, response.body)
    return [f"{call}: {problem}" for problem in problems]


def webhook_problems(event: str, action: str | None, payload: str) -> list[str]:
    return _problems(f"{event} webhook", _webhook(event, action), payload)


def _problems(what: str, schema: TypeAdapter, text: str | bytes, extra: str | None = None) -> list[str]:
    try:
        schema.validate_json(text, strict=True, extra=extra)
    except ValidationError as failure:
        return [f"{what}: {'.'.join(map(str, error['loc']))}: {error['msg']}" for error in failure.errors()]
    return []


@cache
def _webhook(event: str, action: str | None) -> TypeAdapter:
    """One action's model loads in a fraction of the time that its whole event takes."""
    return _adapter("Webhook" + f"{event}_{action or ''}".title().replace("_", ""))


@cache
def _operation(route: str) -> _Operation:
    """Read from the source of githubkit's client, whose docstrings name each route."""
    heading = f"\n        {route}\n"
    source = next(text for area in _AREAS if heading in (text := _source(area)))
    start = source.index(heading)
    method = source[start : source.index(" def ", start)]
    query = re.search(r"params = \{(.*?)\}", method, re.S)
    request = re.search(r"type_validate_python\(\s*(.*?),\s*json,?\s*\)", method, re.S)
    response = re.search(r"response_model=(.*?),\n {12}(?=\w)|response_model=(.*?),\n {8}\)", method, re.S)
    return _Operation(
        frozenset(re.findall(r'"(\w+)":', query[1]) if query else ()),
        _adapter(request[1]) if request else None,
        _adapter(_RESPONSES.get(route) or response[1] or response[2]) if response else None,
    )


@cache
def _source(area: str) -> str:
    return (Path(import_module(_PACKAGE).__path__[0]) / "rest" / f"{area}.py").read_text()


@cache
def _adapter(annotation: str) -> TypeAdapter:
    models = import_module(f"{_PACKAGE}.models")
    names = set(re.findall(r"\b[A-Z]\w+", annotation)) - {"Union", "None"}
    return TypeAdapter(eval(annotation, {"Union": Union} | {name: getattr(models, name) for name in names}))
