"""`GET /`: the read-only status page."""

import hmac
from datetime import UTC, datetime

from flask import Blueprint, Response, render_template, request
from markdown_it import MarkdownIt
from markupsafe import Markup
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import Unauthorized

from bot import __version__
from bot.config import Config
from bot.core.frozen import frozen
from bot.core.markdown import count
from bot.jobs.history import DependencyRow
from bot.jobs.monitor import Monitor

DEPENDENCY_STATES = {"fail": "error", "review": "behind", "unknown": "unknown", "pass": "current"}

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
# No HTML and no images, and the library refuses `javascript:` links.
_markdown = MarkdownIt("zero").enable(["backticks", "emphasis", "escape", "link"])


@frozen
class _RepositoryRows:
    name: str
    checked_at: float | None
    dependencies: list[tuple[str, str, str]]  # name, state, reason


def routes(password: str, config: Config, monitor: Monitor) -> Blueprint:
    blueprint = Blueprint("status", __name__)
    for helper in (ago, duration, iso, markdown, web_url, count):
        blueprint.add_app_template_filter(helper)

    @blueprint.get("/")
    def page() -> Response:
        if not hmac.compare_digest(_given_password().encode(), password.encode()):
            challenge = WWWAuthenticate("basic", {"realm": "relbot", "charset": "UTF-8"})
            raise Unauthorized("Sign in with any name and the status password.", www_authenticate=challenge)
        found = monitor.dependencies()
        html = render_template(
            "status.html",
            version=__version__,
            workers=monitor.workers(),
            backlog=monitor.backlog().counts,
            budgets=monitor.budgets(),
            jobs=monitor.recent(),
            repositories=[_repository(name, found, config) for name in config.repositories],
        )
        return Response(html, headers=_HEADERS)

    return blueprint


def _given_password() -> str:
    try:
        return (request.authorization and request.authorization.password) or ""
    except ValueError:  # a header that is not ASCII
        return ""


def _repository(name: str, found: list[DependencyRow], config: Config) -> _RepositoryRows:
    own = [dependency for dependency in found if dependency.repo.lower() == name.lower()]
    if not own:
        return _RepositoryRows(
            name, None, [(dependency, "unchecked", "") for dependency in config.dependencies]
        )
    own.sort(key=lambda dependency: list(DEPENDENCY_STATES).index(dependency.result))
    rows = [(each.name, _state(each), each.reason) for each in own]
    return _RepositoryRows(name, max(dependency.at for dependency in own), rows)


def _state(row: DependencyRow) -> str:
    return "exposed" if row.reason.startswith("**Exposed**") else DEPENDENCY_STATES[row.result]


def ago(moment: float) -> str:
    seconds = datetime.now(UTC).timestamp() - moment
    for unit, length in (("d", 86_400), ("h", 3_600), ("min", 60)):
        if seconds >= length:
            return f"{seconds // length:.0f} {unit} ago"
    return "just now"


def duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds < 60 else f"{seconds // 60:.0f} min {int(seconds % 60)} s"


def iso(moment: float) -> str:
    return datetime.fromtimestamp(moment, UTC).isoformat(timespec="seconds")


def markdown(text: str) -> Markup:
    return Markup(_markdown.renderInline(text.lstrip("#> ")))


def web_url(url: str | None) -> str | None:
    return url if url and url.startswith(("https://", "http://")) else None
