"""The GraphQL operations that the bot uses. As on GitHub, a failure comes with the status 200."""

import re

from tests.standin import merge_queue
from tests.standin.routes.releases import pull_summaries
from tests.standin.routes.router import first, route


@route("POST /graphql")
def graphql(request):
    query, variables = request.call.json["query"], request.call.json["variables"]
    repos = [repo for repo in request.github.repos.values() if request.token.sees(repo)]
    if "owner" in variables:
        repo = first(each for each in repos if each.name == "{owner}/{name}".format(**variables))
    if "isInMergeQueue" in query:
        return {"data": {"repository": {"pullRequest": _state(repo.thread(variables["number"]))}}}
    if "fragment summary" in query:
        return pull_summaries(repo, query)
    if "headRefName" in query:
        asked = re.findall(r"(\w+): pullRequests\(headRefName: \$(\w+), states: CLOSED", query)
        return {"data": {"repository": {alias: _closed_from(repo, variables[key]) for alias, key in asked}}}
    if asked := re.findall(r"(\w+): pullRequest\(number: (\d+)\) \{ reviews", query):
        reviews = {alias: repo.thread(int(number)).reviews[-100:] for alias, number in asked}
        texts = {
            alias: {"reviews": {"nodes": [{"body": each.body} for each in reviews[alias]]}}
            for alias in reviews
        }
        return {"data": {"repository": texts}}
    if "requiresSignatures" in query:
        rules = [
            each
            for each in repo.protections_of(variables["ref"].removeprefix("refs/heads/"))
            if not each.ruleset
        ]
        rule = {"requiresSignatures": any(each.signatures for each in rules)} if rules else None
        return {"data": {"repository": {"ref": {"refUpdateRule": rule}}}}
    pull = first(pull for repo in repos for pull in repo.pulls if f"N_{pull.id}" == variables.get("id"))
    name = first(name for name in ("enqueuePullRequest", "dequeuePullRequest") if name in query)
    if not request.token.can_push(pull.repo):
        return _failure(name, "FORBIDDEN", "Resource not accessible by integration")
    try:
        if name == "enqueuePullRequest":
            merge_queue.enqueue(pull, request.token.login, variables["head"])
        elif pull.queue_entry:
            pull.queue_entry.remove("MANUAL", request.token.login)
        else:
            raise merge_queue.QueueRefusal("Pull request is not in the queue")
    except merge_queue.QueueRefusal as refusal:
        return _failure(name, "UNPROCESSABLE", str(refusal))
    return {"data": {name: {"clientMutationId": None}}}


def _closed_from(repo, branch: str) -> dict:
    nodes = [
        {"number": pull.number, "title": pull.title, "body": pull.body, "url": pull.url}
        | {"author": {"login": pull.author.removesuffix("[bot]")}, "headRefName": branch}
        | {"headRefOid": pull.head, "baseRefName": pull.base, "isCrossRepository": pull.head_repo is not repo}
        for pull in reversed(repo.pulls)
        if pull.branch == branch and not pull.open and not pull.merged
    ]
    return {"totalCount": len(nodes), "nodes": nodes[:20]}


def _state(pull) -> dict:
    removals = [{"id": f"RFMQE_{at}", "reason": reason} for at, reason in enumerate(pull.queue_removals)]
    return {
        "id": f"N_{pull.id}",
        "merged": pull.merged,
        "isInMergeQueue": pull.queue_entry is not None,
        "timelineItems": {"nodes": removals[-1:]},
    }


def _failure(name: str, kind: str, message: str) -> dict:
    return {"data": {name: None}, "errors": [{"type": kind, "path": [name], "message": message}]}
