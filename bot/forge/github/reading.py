"""GitHub's JSON, as records. PyGithub's objects would fetch whatever a list item lacks, unasked."""

import re
from datetime import datetime
from pathlib import PurePosixPath
from typing import Literal

from bot.forge import records
from bot.forge.github.connection import Json

_GHOST = "ghost"  # GitHub's name for a deleted account
_PASSING = {"success", "neutral", "skipped"}


def time(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text) if text else None


def _inner(data: Json, outer: str, key: str) -> str | None:
    """A field of an object that may be null."""
    value: str | None = (data.get(outer) or {}).get(key)
    return value


def _author(data: Json) -> str:
    return _inner(data, "user", "login") or _GHOST


def _labels(data: Json) -> tuple[str, ...]:
    return tuple(label["name"] for label in data["labels"])


def _state(result: str | None) -> Literal["pending", "passed", "failed"]:
    return "pending" if result in {None, "pending"} else "passed" if result in _PASSING else "failed"


def _conclusion(run: Json) -> str | None:
    return run["conclusion"] if run["status"] == "completed" else None


def repo(data: Json) -> records.RepoInfo:
    return records.RepoInfo(
        data["full_name"], data["default_branch"], data["html_url"], data["clone_url"], data["private"]
    )


def pull(data: Json) -> records.PullRequest:
    merged = bool(data["merged_at"])
    owner = data["base"]["repo"]["owner"]["login"]
    people = [user["login"] for user in data.get("requested_reviewers") or ()]
    teams = [f"{owner}/{team['slug']}" for team in data.get("requested_teams") or ()]
    return records.PullRequest(
        number=data["number"],
        title=data["title"],
        body=data["body"] or "",
        url=data["html_url"],
        author=_author(data),
        branch=data["head"]["ref"],
        head=data["head"]["sha"],
        base=data["base"]["ref"],
        open=data["state"] == "open",
        merged=merged,
        merge_commit=data.get("merge_commit_sha") if merged else None,  # until then it is a test merge
        head_repo=repo(data["head"]["repo"]) if data["head"]["repo"] else None,
        labels=_labels(data),
        reviewers=(*people, *teams),
        milestone=_inner(data, "milestone", "title"),
        draft=bool(data.get("draft")),
        stacked=bool(data.get("stack")),
        created_at=time(data["created_at"]),
        updated_at=time(data["updated_at"]),
        mergeable=data.get("mergeable"),
        maintainer_can_modify=data.get("maintainer_can_modify"),
    )


def closed_pull(node: Json) -> records.PullRequest:
    """A PR that was closed unmerged, as GraphQL gives it: without its labels, dates and repository."""
    return records.PullRequest(
        number=node["number"],
        title=node["title"],
        body=node["body"],
        url=node["url"],
        author=_inner(node, "author", "login") or _GHOST,
        branch=node["headRefName"],
        head=node["headRefOid"],
        base=node["baseRefName"],
        open=False,
    )


def issue(data: Json) -> records.Issue:
    return records.Issue(
        number=data["number"],
        title=data["title"],
        body=data.get("body") or "",
        url=data["html_url"],
        author=_author(data),
        open=data["state"] == "open",
        is_pull="pull_request" in data,
        labels=_labels(data),
        milestone=_inner(data, "milestone", "title"),
    )


def comment(data: Json) -> records.Comment:
    """An issue comment or a review comment. Only its URLs say where it was made."""
    on_diff = "pull_request_url" in data
    return records.Comment(
        kind="review_comment" if on_diff else "issue_comment",
        id=data["id"],
        number=int(data["pull_request_url" if on_diff else "issue_url"].rpartition("/")[2]),
        on_pull=on_diff or bool(re.search(r"/pull/\d+#", data["html_url"])),
        author=_author(data),
        body=data.get("body") or "",
        url=data["html_url"],
        created_at=datetime.fromisoformat(data["created_at"]),
        edited=data["updated_at"] != data["created_at"],
        updated_at=time(data["updated_at"]),
    )


def review(data: Json) -> records.Review:
    return records.Review(
        id=data["id"],
        author=_author(data),
        by_bot=_inner(data, "user", "type") == "Bot",
        state=data["state"],
        commit=data["commit_id"],
        body=data["body"] or "",
        url=data["html_url"],
        submitted_at=time(data.get("submitted_at")),
    )


def event(data: Json) -> records.TimelineEvent:
    return records.TimelineEvent(
        name=data["event"],
        actor=_inner(data, "actor", "login"),
        at=datetime.fromisoformat(data["created_at"]),
        label=_inner(data, "label", "name"),
        commit=data.get("commit_id"),
    )


def check_run(data: Json) -> records.Check:
    return records.Check(
        kind="run",
        id=data["id"],
        name=data["name"],
        state=_state(_conclusion(data)),
        detail=_conclusion(data) or data["status"],
        url=data["html_url"] or data["details_url"],
        summary="\n".join(filter(None, (data["output"]["title"], data["output"]["summary"]))),
        at=time(data["started_at"]),
        suite=(data["check_suite"] or {}).get("id"),
        author=_inner(data, "app", "slug"),
        ended=time(data.get("completed_at")),
    )


def status(data: Json) -> records.Check:
    return records.Check(
        kind="status",
        id=data["id"],
        name=data["context"],
        state=_state(data["state"]),
        detail=data["state"],
        url=data["target_url"],
        summary=data["description"] or "",
        at=time(data["created_at"]),
        author=_inner(data, "creator", "login"),
    )


def _workflow_name(run: Json, path: str) -> str:
    """A run's workflow, by name. A `run-name` takes the name's place, so the file then stands in."""
    name: str = run.get("name") or path
    file = PurePosixPath(path).stem
    return file if name == run.get("display_title") and name.lower() != file.lower() else name


def workflow_run(data: Json) -> records.WorkflowRun:
    path = data["path"].partition("@")[0]
    return records.WorkflowRun(
        id=data["id"],
        name=_workflow_name(data, path),
        ref=data["head_branch"],
        suite=data.get("check_suite_id"),
        attempt=data.get("run_attempt", 1),
        state=_state(_conclusion(data)),
        detail=_conclusion(data) or data["status"] or "queued",
        url=data["html_url"],
        created_at=datetime.fromisoformat(data["created_at"]),
        workflow_id=data["workflow_id"],
        path=path,
        event=data["event"],
    )


def push(data: Json) -> records.Push:
    return records.Push(
        by=_inner(data, "actor", "login"),
        commit=data["after"],
        at=datetime.fromisoformat(data["timestamp"]),
        kind=data["activity_type"],
    )
