"""Issues, labels, milestones, comments, reactions and search."""

import re
import shlex
from functools import partial

from tests.standin import shapes
from tests.standin.routes.router import REPO, first, route
from tests.standin.server import ApiError, invalid

ISSUE = f"{REPO}/issues/{{issue_number}}"
COMMENT = f"{REPO}/issues/comments/{{comment_id}}"
READ, WRITE = "issues=read; pull_requests=read", "issues=write; pull_requests=write"


def _thread(request, number: int):
    return first(thread for thread in request.repo.threads if thread.number == number)


def _comments(repo) -> list:
    return [comment for thread in repo.threads for comment in thread.comments]


def _review_comments(repo) -> list:
    return [comment for pull in repo.pulls for comment in pull.review_comments]


def _comment(comments: list, comment_id: int):
    return first(comment for comment in comments if comment.id == comment_id)


def _labels(thread) -> list[dict]:
    return [shapes.label(thread.repo, name) for name in thread.labels]


@route(f"GET {REPO}/issues", "issues=read")
def list_issues(request):
    query, threads = request.call.query, request.recent(request.in_state(request.repo.threads))
    if "labels" in query:
        wanted = set(query["labels"].lower().split(","))
        threads = [thread for thread in threads if wanted <= set(map(str.lower, thread.labels))]
    if "creator" in query:
        threads = [thread for thread in threads if thread.author.lower() == query["creator"].lower()]
    if "milestone" in query:
        title = _milestone_title(request.repo, int(query["milestone"]))
        threads = [thread for thread in threads if thread.milestone == title]
    return request.page(request.ordered(threads, "desc"), shapes.issue)


@route("GET /search/issues")
def search_issues(request):
    """Titles only. As on GitHub, punctuation is ignored, so `2.1` also finds `1.2.1`."""
    terms = shlex.split(request.call.query["q"], posix=False)
    qualifiers = dict(term.split(":", 1) for term in terms if re.match(r"\w+:", term))
    if qualifiers.get("is") not in {"issue", "pr"}:
        raise ApiError(422, "Query must include 'is:issue' or 'is:pull-request'")
    words = {
        word for term in terms if not re.match(r"\w+:", term) for word in re.findall(r"\w+", term.lower())
    }
    repo = request.github.repos[qualifiers["repo"].lower()]
    threads = repo.issues if qualifiers["is"] == "issue" else repo.pulls
    found = [thread for thread in reversed(threads) if words <= set(re.findall(r"\w+", thread.title.lower()))]
    items = request.page(found, lambda thread: shapes.issue(thread) | {"score": 1.0, "body": thread.body})
    return {"total_count": len(found), "incomplete_results": False, "search_type": "lexical", "items": items}


@route(f"POST {REPO}/issues", "issues=write", status=201)
def create_issue(request):
    data = request.call.json
    return shapes.issue(request.repo.open_issue(request.token.login, data["title"], data.get("body", "")))


@route(f"GET {ISSUE}", READ)
def get_issue(request, issue_number):
    return shapes.issue(_thread(request, issue_number))


@route(f"PATCH {ISSUE}", WRITE)
def update_issue(request, issue_number):
    thread, data, token = _thread(request, issue_number), request.call.json, request.token
    thread.edit(title=data.get("title"), body=data.get("body"), by=token.login)
    if "milestone" in data and token.can_push(request.repo):  # otherwise it is silently dropped
        thread.set_milestone(_milestone_title(request.repo, data["milestone"]), token.login)
    if "state" in data:
        (thread.close if data["state"] == "closed" else thread.reopen)(token.login)
    return shapes.issue(thread)


@route(f"GET {ISSUE}/events", READ)
def list_events(request, issue_number):
    return request.page(_thread(request, issue_number).events, partial(shapes.issue_event, request.repo))


@route(f"GET {REPO}/labels", READ)
def list_labels(request):
    return request.page(request.repo.labels, partial(shapes.label, request.repo))


@route(f"POST {ISSUE}/labels", WRITE, role="triage")
def add_labels(request, issue_number):
    thread, data = _thread(request, issue_number), request.call.json
    thread.label(*(data if isinstance(data, list) else data["labels"]), by=request.token.login)
    return _labels(thread)


@route(f"DELETE {ISSUE}/labels/{{name}}", WRITE, role="triage")
def remove_label(request, issue_number, name):
    thread = _thread(request, issue_number)
    thread.unlabel(
        first(label for label in thread.labels if label.lower() == name.lower()), by=request.token.login
    )
    return _labels(thread)


@route(f"GET {REPO}/milestones", READ)
def list_milestones(request):
    return request.page(request.in_state(request.repo.milestones), partial(shapes.milestone, request.repo))


def _milestone_title(repo, number: int) -> str:
    for milestone in repo.milestones:
        if milestone.number == number:
            return milestone.title
    raise invalid("Issue", field="milestone")


@route(f"GET {ISSUE}/comments", READ)
def list_comments(request, issue_number):
    return request.page(request.recent(_thread(request, issue_number).comments), shapes.comment)


@route(f"GET {REPO}/issues/comments", READ)
def list_repository_comments(request):
    return request.page(request.ordered(request.recent(_comments(request.repo)), "asc"), shapes.comment)


@route(f"GET {REPO}/pulls/comments", "pull_requests=read")
def list_repository_review_comments(request):
    comments = request.recent(_review_comments(request.repo))
    return request.page(request.ordered(comments, "asc"), shapes.review_comment)


@route(f"POST {ISSUE}/comments", WRITE, status=201)
def create_comment(request, issue_number):
    return shapes.comment(
        _thread(request, issue_number).comment(request.token.login, request.call.json["body"])
    )


@route(f"GET {COMMENT}", READ)
def get_comment(request, comment_id):
    return shapes.comment(_comment(_comments(request.repo), comment_id))


@route(f"GET {REPO}/pulls/comments/{{comment_id}}", "pull_requests=read")
def get_review_comment(request, comment_id):
    return shapes.review_comment(_comment(_review_comments(request.repo), comment_id))


@route(f"PATCH {COMMENT}", WRITE)
def update_comment(request, comment_id):
    comment = _comment(_comments(request.repo), comment_id)
    comment.edit(request.call.json["body"], request.token.login)
    return shapes.comment(comment)


@route(f"POST {COMMENT}/reactions", WRITE, status=201)
def react_to_comment(request, comment_id):
    return _react(request, _comment(_comments(request.repo), comment_id))


@route(f"POST {REPO}/pulls/comments/{{comment_id}}/reactions", "pull_requests=write", status=201)
def react_to_review_comment(request, comment_id):
    return _react(request, _comment(_review_comments(request.repo), comment_id))


def _react(request, comment) -> dict:
    github, login, content = request.github, request.token.login, request.call.json["content"]
    if (login, content) not in comment.reacted:
        comment.reacted.append((login, content))
    reaction = {
        "user": shapes.user(github, login),
        "content": content,
        "created_at": shapes.time(github.now()),
    }
    return shapes.node(github.next_id(), comment.url) | reaction
