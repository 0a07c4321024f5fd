"""The JSON that GitHub sends for people, repositories, issues and pull requests."""

import zlib
from datetime import datetime
from urllib.parse import quote

_USER_LINKS = (
    "avatar followers following gists starred subscriptions organizations repos events received_events"
)
_REPO_LINKS = """archive assignees blobs branches collaborators comments commits compare contents
    contributors deployments downloads events forks git_commits git_refs git_tags git hooks issue_comment
    issue_events issues keys labels languages merges milestones notifications pulls releases ssh stargazers
    statuses subscribers subscription svn tags teams trees"""
_REPO_DEFAULTS = (
    dict.fromkeys(("description", "mirror_url", "homepage", "language", "license"))
    | dict.fromkeys(("forks", "forks_count", "stargazers_count", "watchers", "watchers_count", "size"), 0)
    | dict.fromkeys(("open_issues", "open_issues_count", "subscribers_count", "network_count"), 0)
    | dict.fromkeys(("has_projects", "has_wiki", "has_pages", "has_downloads", "has_discussions"), False)
    | {"has_issues": True, "archived": False, "disabled": False, "is_template": False, "topics": []}
)
_REACTIONS = ("total_count", "+1", "-1", "laugh", "confused", "heart", "hooray", "eyes", "rocket")
# Private members of an organisation arrive like this, so nothing may be authorised on it.
_ASSOCIATION = {"author_association": "NONE"}


def stable_id(name: str) -> int:
    return zlib.crc32(name.lower().encode())


def time(moment: datetime | None) -> str | None:
    return moment and f"{moment:%Y-%m-%dT%H:%M:%SZ}"


def node(id: int, url: str, html_url: str | None = None) -> dict:
    return {"id": id, "node_id": f"N_{id}", "url": url} | ({"html_url": html_url} if html_url else {})


def links(base: str, names: str) -> dict:
    return {f"{name}_url": f"{base}/{name}" for name in names.split()}


def dates(created: datetime, updated: datetime | None = None) -> dict:
    return {"created_at": time(created), "updated_at": time(updated or created)}


def _hrefs(url: str, names: str) -> dict:
    return {"_links": {name: {"href": url} for name in names.split()}}


def _reactions(url: str) -> dict:
    return {"reactions": {"url": f"{url}/reactions"} | dict.fromkeys(_REACTIONS, 0)}


def user(github, login: str, kind: str = "User") -> dict:
    url = f"{github.api_url}/users/{quote(login)}"
    return (
        node(stable_id(login), url, f"{github.url}/{quote(login)}")
        | links(url, _USER_LINKS)
        | {"login": login, "type": "Bot" if login.endswith("[bot]") else kind}
        | {"gravatar_id": "", "site_admin": False}
    )


def team(github, name: str) -> dict:
    org, slug = name.split("/")
    url = f"{github.api_url}/orgs/{org}/teams/{slug}"
    return (
        node(stable_id(name), url, f"{github.url}/orgs/{org}/teams/{slug}")
        | links(url, "members repositories")
        | {"name": slug, "slug": slug, "description": None, "parent": None}
        | {"permission": "push", "privacy": "closed", "type": "organization"}
    )


def repository(repo) -> dict:
    return (
        node(repo.id, repo.api_url, repo.url)
        | links(repo.api_url, _REPO_LINKS)
        | _REPO_DEFAULTS
        | dates(repo.created_at)
        | {
            "name": repo.name.partition("/")[2],
            "full_name": repo.name,
            "owner": user(repo.github, repo.owner, "User" if repo.parent else "Organization"),
            "private": repo.private,
            "visibility": "private" if repo.private else "public",
            "fork": repo.parent is not None,
            "clone_url": repo.clone_url,
            "default_branch": repo.default_branch,
            "pushed_at": time(repo.created_at),
        }
    )


def label(repo, name: str) -> dict:
    look = {"name": name, "color": "ededed", "description": None, "default": False}
    archive = {"archived_at": None, "archived_by": None}
    return node(stable_id(name), f"{repo.api_url}/labels/{quote(name)}") | look | archive


def milestone(repo, goal) -> dict:
    url = f"{repo.api_url}/milestones/{goal.number}"
    return (
        node(stable_id(goal.title), url, f"{repo.url}/milestone/{goal.number}")
        | links(url, "labels")
        | dates(repo.created_at)
        | {"number": goal.number, "title": goal.title, "state": "open" if goal.open else "closed"}
        | {"open_issues": 0, "closed_issues": 0}
        | dict.fromkeys(("description", "creator", "closed_at", "due_on"))
    )


def milestone_of(thread) -> dict | None:
    goals = thread.repo.milestones
    return next((milestone(thread.repo, goal) for goal in goals if goal.title == thread.milestone), None)


def _thread(thread, url: str) -> dict:
    return (
        node(thread.id, url, thread.url)
        | dates(thread.created_at, thread.updated_at)
        | _ASSOCIATION
        | {
            "number": thread.number,
            "title": thread.title,
            "body": thread.body or None,
            "user": user(thread.github, thread.author),
            "state": "open" if thread.open else "closed",
            "labels": [label(thread.repo, name) for name in thread.labels],
            "milestone": milestone_of(thread),
            "closed_at": time(thread.closed_at),
        }
        | {"locked": False, "active_lock_reason": None, "assignee": None, "assignees": []}
    )


def _issue_url(thread) -> str:
    return f"{thread.repo.api_url}/issues/{thread.number}"


def _pull_url(request) -> str:
    return f"{request.repo.api_url}/pulls/{request.number}"


def _pull_links(request) -> dict:
    merged_at = time(request.closed_at) if request.merged else None
    return {"diff_url": f"{request.url}.diff", "patch_url": f"{request.url}.patch", "merged_at": merged_at}


def issue(thread) -> dict:
    url = _issue_url(thread)
    shape = _thread(thread, url) | links(url, "labels comments events") | _reactions(url)
    shape |= {"repository_url": thread.repo.api_url, "comments": len(thread.comments)}
    if thread.is_pull:
        shape["pull_request"] = {"url": _pull_url(thread), "html_url": thread.url} | _pull_links(thread)
    return shape


def _side(github, repo, owner: str, branch: str, sha: str) -> dict:
    names = {"label": f"{owner}:{branch}", "ref": branch, "sha": sha}
    return names | {"user": user(github, owner), "repo": repo and repository(repo)}


def pull_summary(request) -> dict:
    """A pull request as lists give it: without `merged`, `mergeable` or `maintainer_can_modify`."""
    github, url = request.github, _pull_url(request)
    shape = (
        _thread(request, url)
        | links(url, "commits review_comments review_comment comments statuses")
        | _pull_links(request)
        | _hrefs(url, "self html issue comments review_comments review_comment commits statuses")
        | {
            "issue_url": _issue_url(request),
            "head": _side(github, request.head_repo, request.head_owner, request.branch, request.head),
            "base": _side(github, request.repo, request.repo.owner, request.base, request.base_sha),
            "draft": request.draft,
            "merge_commit_sha": request.merge_commit,
            "auto_merge": None,
            "requested_reviewers": [user(github, name) for name in request.reviewers if "/" not in name],
            "requested_teams": [team(github, name) for name in request.reviewers if "/" in name],
        }
    )
    if request.stacked:
        shape["stack"] = {"base": {"ref": request.repo.default_branch, "sha": request.base_sha}}
    return shape


def pull(request) -> dict:
    """As just after a change, with `mergeable` not yet computed. The sizes are not counted."""
    return (
        pull_summary(request)
        | dict.fromkeys(("commits", "additions", "deletions", "changed_files"), 0)
        | {
            "merged": request.merged,
            "merged_by": request.merged_by and user(request.github, request.merged_by),
            "mergeable": None,
            "mergeable_state": "unknown",
            "maintainer_can_modify": request.maintainer_can_modify,
            "comments": len(request.comments),
            "review_comments": len(request.review_comments),
        }
    )


def _remark(remark, url: str) -> dict:
    text = {"user": user(remark.thread.github, remark.author), "body": remark.body}
    when = dates(remark.created_at, remark.updated_at)
    return node(remark.id, url, remark.url) | text | when | _ASSOCIATION | _reactions(url)


def comment(remark) -> dict:
    url = f"{remark.thread.repo.api_url}/issues/comments/{remark.id}"
    return _remark(remark, url) | {"issue_url": _issue_url(remark.thread), "performed_via_github_app": None}


def review_comment(remark) -> dict:
    request = remark.thread
    url = f"{request.repo.api_url}/pulls/comments/{remark.id}"
    return (
        _remark(remark, url)
        | _hrefs(url, "self html pull_request")
        | dict.fromkeys(("position", "original_position", "line", "original_line"), 1)
        | dict.fromkeys(("start_line", "original_start_line", "start_side", "pull_request_review_id"))
        | {
            "commit_id": request.head,
            "original_commit_id": request.head,
            "pull_request_url": _pull_url(request),
        }
        | {"path": remark.path, "side": "RIGHT", "diff_hunk": "@@ -1 +1 @@"}
    )


def review(verdict) -> dict:
    url = _pull_url(verdict.pull)
    return (
        node(verdict.id, f"{url}/reviews/{verdict.id}", verdict.url)
        | _hrefs(url, "html pull_request")
        | _ASSOCIATION
        | {"user": user(verdict.pull.github, verdict.author), "body": verdict.body, "state": verdict.state}
        | {"commit_id": verdict.commit, "submitted_at": time(verdict.submitted_at), "pull_request_url": url}
    )


def issue_event(repo, event) -> dict:
    return (
        node(event.id, f"{repo.api_url}/issues/events/{event.id}")
        | {"event": event.name, "actor": user(repo.github, event.actor), "created_at": time(event.at)}
        | {"commit_id": event.commit, "commit_url": event.commit and f"{repo.api_url}/commits/{event.commit}"}
        | {"performed_via_github_app": None}
        | ({"label": {"name": event.label, "color": "ededed"}} if event.label else {})
    )
