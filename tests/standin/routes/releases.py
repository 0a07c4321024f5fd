"""Releases, the making and closing of milestones, and the GraphQL query for the PRs of many commits."""

import re
from functools import partial

from tests.standin import shapes
from tests.standin.releases import Release
from tests.standin.routes.router import REPO, first, route
from tests.standin.server import ApiError

MILESTONES = "issues=write; pull_requests=write"


def _shape(github, release: Release) -> dict:
    repo = release.repo
    url = f"{repo.api_url}/releases/{release.id}"
    return (
        shapes.node(release.id, url, f"{repo.url}/releases/tag/{release.tag}")
        | shapes.links(url, "assets upload tarball zipball")
        | dict.fromkeys(("created_at", "published_at"), shapes.time(repo.created_at))
        | {"tag_name": release.tag, "name": release.name, "body": release.body}
        | {"target_commitish": release.target, "draft": release.draft, "prerelease": release.prerelease}
        | {"assets": [], "author": shapes.user(github, release.author)}
    )


@route(f"GET {REPO}/releases/tags/{{tag}}", "contents=read")
def get_release(request, tag):
    """A draft is not found by its tag."""
    return _shape(request.github, first(filter(None, [request.repo.published(tag)])))


@route(f"GET {REPO}/releases", "contents=read")
def list_releases(request):
    sees_drafts = request.token.can_push(request.repo)
    listed = [each for each in reversed(request.repo.releases) if sees_drafts or not each.draft]
    return request.page(listed, partial(_shape, request.github))


@route(f"POST {REPO}/releases", "contents=write", role="write", status=201)
def create_release(request):
    repo, data = request.repo, request.call.json
    target = data.get("target_commitish", repo.default_branch)
    release = Release(repo, request.github.next_id(), data["tag_name"], request.token.login, target)
    release.update({"draft": False} | data, request.token)
    repo.releases.append(release)
    return _shape(request.github, release)


@route(f"PATCH {REPO}/releases/{{release_id}}", "contents=write", role="write")
def update_release(request, release_id):
    release = first(each for each in request.repo.releases if each.id == release_id)
    release.update(request.call.json, request.token)
    return _shape(request.github, release)


@route(f"POST {REPO}/milestones", MILESTONES, role="write", status=201)
def create_milestone(request):
    """A closed milestone keeps its title taken."""
    repo, title = request.repo, request.call.json["title"]
    if any(each.title == title for each in repo.milestones):
        error = {"resource": "Milestone", "code": "already_exists", "field": "title"}
        raise ApiError(422, "Validation Failed", errors=[error])
    return shapes.milestone(repo, repo.create_milestone(title))


@route(f"PATCH {REPO}/milestones/{{milestone_number}}", MILESTONES, role="write")
def update_milestone(request, milestone_number):
    """GitHub closes it even while it has open PRs."""
    milestone = first(each for each in request.repo.milestones if each.number == milestone_number)
    milestone.open = request.call.json["state"] == "open"
    return shapes.milestone(request.repo, milestone)


def pull_summaries(repo, query: str) -> dict:
    """Answers aliases of `pullRequest` and `object`. A number that is no PR is an error beside the data."""
    found, errors = {}, []
    pulls = {pull.number: pull for pull in repo.pulls}
    for alias, number in re.findall(r"(\w+): pullRequest\(number: (\d+)\)", query):
        if int(number) >= 2**31:
            return {"errors": [{"message": f"Argument 'number' has an invalid value ({number})."}]}
        found[alias] = _summary(pulls[int(number)]) if int(number) in pulls else None
        if found[alias] is None:
            message = f"Could not resolve to a PullRequest with the number of {number}."
            errors.append({"type": "NOT_FOUND", "path": ["repository", alias], "message": message})
    for alias, sha in re.findall(r'(\w+): object\(oid: "(\w+)"\)', query):
        nodes = [_summary(pull) for pull in pulls.values() if sha in pull.landed]
        found[alias] = {"associatedPullRequests": {"nodes": nodes}}
    return {"data": {"repository": found}} | ({"errors": errors} if errors else {})


def _summary(pull) -> dict:
    return {
        "number": pull.number,
        "title": pull.title,
        "merged": pull.merged,
        "author": {"login": pull.author.removesuffix("[bot]")},
        "labels": {"nodes": [{"name": name} for name in pull.labels]},
    }
