"""The JSON that GitHub sends for Apps, commits, checks and statuses."""

from tests.standin.shapes import dates, links, node, repository, stable_id, time, user


def app(github, slug: str) -> dict:
    url = f"{github.url}/apps/{slug}"
    return (
        node(stable_id(slug), url, url)
        | dates(github.now())
        | {"slug": slug, "name": slug, "description": None, "external_url": url}
        | {"owner": user(github, "apps"), "permissions": {}, "events": []}
    )


def commit(repo, sha: str) -> dict:
    """Only the SHA is real: what a commit holds is for git to say."""
    url = f"{repo.api_url}/commits/{sha}"
    person = {"name": "alice", "email": "alice@example.com", "date": time(repo.created_at)}
    unsigned = {
        "verified": False,
        "reason": "unsigned",
        "signature": None,
        "payload": None,
        "verified_at": None,
    }
    details = {"url": url, "author": person, "committer": person, "message": "", "comment_count": 0}
    return (
        {"sha": sha, "node_id": f"C_{sha}", "url": url, "html_url": f"{repo.url}/commit/{sha}"}
        | links(url, "comments")
        | {"author": None, "committer": None, "parents": []}
        | {"commit": details | {"tree": {"sha": sha, "url": url}, "verification": unsigned}}
    )


def _pull_links(repo, sha: str) -> list[dict]:
    """Pull requests from forks are left out, as on GitHub."""
    home = {"id": repo.id, "url": repo.api_url, "name": repo.name.partition("/")[2]}
    return [
        {"id": pull.id, "number": pull.number, "url": f"{repo.api_url}/pulls/{pull.number}"}
        | {"head": {"ref": pull.branch, "sha": sha, "repo": home}}
        | {"base": {"ref": pull.base, "sha": pull.base_sha, "repo": home}}
        for pull in repo.open_pulls
        if pull.head == sha and pull.head_repo is repo
    ]


def check_run(repo, job) -> dict:
    suite, url = job.suite, f"{repo.api_url}/check-runs/{job.id}"
    page = (
        f"{repo.url}/actions/runs/{suite.run_id}/job/{job.id}"
        if suite.workflow
        else f"{repo.url}/runs/{job.id}"
    )
    pulls = _pull_links(repo, suite.sha)
    output = {"title": job.title, "summary": job.summary, "text": None, "annotations_count": 0}
    return node(job.id, url, page) | {
        "name": job.name,
        "head_sha": suite.sha,
        "status": job.status,
        "conclusion": job.conclusion,
        "started_at": time(job.started_at),
        "completed_at": time(job.completed_at),
        "external_id": "",
        "details_url": page,
        "output": output | links(url, "annotations"),
        "check_suite": {
            "id": suite.id,
            "head_sha": suite.sha,
            "head_branch": suite.ref,
            "pull_requests": pulls,
        },
        "app": app(repo.github, suite.app),
        "pull_requests": pulls,
    }


def workflow_run(repo, suite) -> dict:
    url = f"{repo.api_url}/actions/runs/{suite.run_id}"
    return (
        node(suite.run_id, url, f"{repo.url}/actions/runs/{suite.run_id}")
        | links(url, "jobs logs check_suite artifacts cancel rerun workflow")
        | dates(suite.created_at)
        | dict.fromkeys(("repository", "head_repository"), repository(repo))
        | {
            "name": suite.run_name or suite.workflow,
            "display_title": suite.run_name or "The subject of a commit",
            "path": f".github/workflows/{suite.file or f'{suite.workflow}.yml'}",
            "workflow_id": stable_id(suite.file or suite.workflow),
            "check_suite_id": suite.id,
            "head_branch": suite.ref,
            "head_sha": suite.sha,
            "head_commit": None,
            "event": suite.event,
            "run_number": 1,
            "run_attempt": suite.attempt,
            "status": "completed" if suite.conclusion else "in_progress",
            "conclusion": suite.conclusion,
            "pull_requests": _pull_links(repo, suite.sha),
        }
    )


def status(repo, report) -> dict:
    return (
        node(report.id, f"{repo.api_url}/statuses/{report.sha}")
        | dates(report.created_at)
        | {"context": report.context, "state": report.state, "description": report.description}
        | {"target_url": report.url, "avatar_url": None, "creator": user(repo.github, report.author)}
    )


def status_event(repo, report) -> dict:
    shared = {
        key: value for key, value in status(repo, report).items() if key not in {"node_id", "url", "creator"}
    }
    return shared | {"sha": report.sha, "name": repo.name, "commit": commit(repo, report.sha), "branches": []}
