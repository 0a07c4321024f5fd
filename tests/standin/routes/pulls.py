"""Pull requests, their reviews and merging."""

from tests.standin import merges, shapes
from tests.standin.routes.checks import existing_commit
from tests.standin.routes.router import REPO, first, route
from tests.standin.server import ApiError

PULL = f"{REPO}/pulls/{{pull_number}}"
READ, WRITE = "pull_requests=read", "pull_requests=write"


def _pull(request, number: int):
    return first(pull for pull in request.repo.pulls if pull.number == number)


@route(f"GET {REPO}/pulls", READ)
def list_pulls(request):
    query, pulls = request.call.query, request.in_state(request.repo.pulls)
    owner, colon, branch = query.get("head", "").partition(":")
    if colon:  # a bare branch name is ignored
        pulls = [pull for pull in pulls if (pull.head_owner.lower(), pull.branch) == (owner.lower(), branch)]
    pulls = [pull for pull in pulls if query.get("base", pull.base) == pull.base]
    direction = "desc" if query.get("sort", "created") == "created" else "asc"
    return request.page(request.ordered(pulls, direction), shapes.pull_summary)


@route(f"GET {REPO}/commits/{{commit_sha}}/pulls", READ)
def list_pulls_with_commit(request, commit_sha):
    sha = existing_commit(request.repo, commit_sha)
    pulls = [
        pull
        for pull in request.repo.pulls
        if sha in pull.landed or ((pull.open or pull.merged) and sha in pull.commits())
    ]
    return request.page(pulls, shapes.pull_summary)


@route(f"POST {REPO}/pulls", WRITE, status=201)
def create_pull(request):
    data = request.call.json
    text = (data["title"], data.get("body", ""))
    branches = {"base": data["base"], "branch": data["head"].removeprefix(f"{request.repo.owner}:")}
    draft = data.get("draft", False)
    return shapes.pull(request.repo.open_pull(request.token.login, None, *text, draft=draft, **branches))


@route(f"GET {PULL}", READ)
def get_pull(request, pull_number):
    pull = _pull(request, pull_number)
    if pull.mergeable_unknown_for:
        pull.mergeable_unknown_for -= 1
    elif pull.open:
        trial = merges.trial_merge(pull)
        state = "dirty" if not trial else "blocked" if pull.obstacle() else "clean"
        return shapes.pull(pull) | {
            "mergeable": bool(trial),
            "mergeable_state": state,
            "merge_commit_sha": trial,
        }
    return shapes.pull(pull)


@route(f"PATCH {PULL}", WRITE, role="write")
def update_pull(request, pull_number):
    pull, data, by = _pull(request, pull_number), request.call.json, request.token.login
    pull.edit(title=data.get("title"), body=data.get("body"), by=by)
    if data.get("base", pull.base) != pull.base:
        pull.change_base(data["base"], by)
    if "state" in data:
        (pull.close if data["state"] == "closed" else pull.reopen)(by)
    return shapes.pull(pull)


@route(f"POST {PULL}/requested_reviewers", WRITE, role="triage", status=201)
def request_reviewers(request, pull_number):
    pull, data = _pull(request, pull_number), request.call.json
    pull.request_reviews(data.get("reviewers", []), data.get("team_reviewers", []))
    return shapes.pull_summary(pull)


@route(f"GET {PULL}/reviews", READ)
def list_reviews(request, pull_number):
    return request.page(_pull(request, pull_number).reviews, shapes.review)


@route(f"PUT {PULL}/merge", "contents=write", role="write")
def merge(request, pull_number):
    pull, data = _pull(request, pull_number), request.call.json
    method = data.get("merge_method", "merge")
    if not pull.open or pull.stacked:
        raise ApiError(405, "Pull Request is not mergeable")
    if data.get("sha", pull.head) != pull.head:
        raise ApiError(409, "Head branch was modified. Review and try the merge again.")
    if pull.draft:
        raise ApiError(405, "Pull Request is still a draft")
    if method not in request.repo.merge_methods:
        raise ApiError(405, f"{method.title()} merges are not allowed on this repository.")
    if obstacle := pull.obstacle():
        raise ApiError(405, obstacle)
    sha = pull.land(
        method, by=request.token.login, title=data.get("commit_title"), message=data.get("commit_message")
    )
    return {"sha": sha, "merged": True, "message": "Pull Request successfully merged"}
