"""The GraphQL operations that the bot uses. As on GitHub, a failure comes with the status 200."""

import re

from tests.standin import merge_queue
from tests.standin.routes.releases import pull_summaries
from tests.standin.routes.router import first, route


@route("POST /graphql")
def graphql(request):
    query, variables = request.call.json["query"], request.call.json["variables"]
    repos = [repo for repo in request.github.repos.values() if request.token.sees(repo)]
    if "isInMergeQueue" in query:
        repo = first(each for each in repos if each.name == "{owner}/{name}".format(**variables))
        return {"data": {"repository": {"pullRequest": _state(repo.thread(variables["number"]))}}}
    if "fragment summary" in query:
        repo = first(each for each in repos if each.name == "{owner}/{name}".format(**variables))
        return pull_summaries(repo, query)
    if "headRefName" in query:
        repo = first(each for each in repos if each.name == "{owner}/{name}".format(**variables))
        closed = [pull.branch for pull in repo.pulls if not pull.open and not pull.merged]
        asked = re.findall(r"(\w+): pullRequests\(headRefName: \$(\w+), states: CLOSED\)", query)
        counts = {alias: {"totalCount": closed.count(variables[key])} for alias, key in asked}
        return {"data": {"repository": counts}}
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
