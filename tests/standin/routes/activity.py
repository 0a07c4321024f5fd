"""The log of who moved a repository's branches."""

from tests.standin import shapes
from tests.standin.pushes import NO_COMMIT
from tests.standin.routes.router import REPO, route


def _kind(entry: dict) -> str:
    if entry["old"] and entry["new"]:
        return "force_push" if entry.get("forced") else "push"
    return "branch_creation" if entry["new"] else "branch_deletion"


@route(f"GET {REPO}/activity", "contents=read")
def list_activity(request):
    def shape(entry: dict) -> dict:
        return (
            {"id": entry["id"], "node_id": f"PSH_{entry['id']}", "ref": entry["ref"]}
            | {"before": entry["old"] or NO_COMMIT, "after": entry["new"] or NO_COMMIT}
            | {"timestamp": shapes.time(entry["at"]), "activity_type": _kind(entry)}
            | {"actor": shapes.user(request.github, entry["by"])}
        )

    ref = request.call.query.get("ref")
    return request.page([each for each in request.repo.activity[::-1] if ref in (None, each["ref"])], shape)
