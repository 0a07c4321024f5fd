"""A repository, its branches' rules and its hooks."""

from tests.standin import ci_shapes, shapes
from tests.standin.routes.people import abilities
from tests.standin.routes.router import REPO, route
from tests.standin.server import ApiError

_MERGE_QUEUE = {
    "check_response_timeout_minutes": 60,
    "grouping_strategy": "ALLGREEN",
    "max_entries_to_build": 5,
    "max_entries_to_merge": 5,
    "merge_method": "SQUASH",
    "min_entries_to_merge": 1,
    "min_entries_to_merge_wait_minutes": 5,
}


@route(f"GET {REPO}")
def get_repository(request):
    """An installation is told that it may do nothing, whatever its permissions."""
    role = "none" if request.token.is_installation else request.repo.role(request.token.login)
    return shapes.repository(request.repo) | {"permissions": abilities(role)}


@route(f"GET {REPO}/branches/{{branch}}", "contents=read")
def get_branch(request, branch):
    repo = request.repo
    if not (sha := repo.tip(branch)):
        raise ApiError(404, "Branch not found")
    classic = [rule for rule in repo.protections_of(branch) if not rule.ruleset]
    names = [name for rule in classic for name in rule.checks]
    required = {"contexts": names, "checks": [{"context": name, "app_id": None} for name in names]}
    url = f"{repo.api_url}/branches/{branch}"
    return {
        "name": branch,
        "commit": ci_shapes.commit(repo, sha),
        "protected": bool(classic),
        "protection": {"enabled": bool(classic), "required_status_checks": required},
        "protection_url": f"{url}/protection",
        "_links": {"self": url, "html": f"{repo.url}/tree/{branch}"},
    }


@route(f"GET {REPO}/rules/branches/{{branch}}")
def list_rules(request, branch):
    rules = request.repo.other_rules_of(branch)
    for ruleset in (rule for rule in request.repo.protections_of(branch) if rule.ruleset):
        rules.append({"type": "non_fast_forward"})
        if ruleset.checks:
            required = [{"context": name} for name in ruleset.checks]
            parameters = {"required_status_checks": required, "strict_required_status_checks_policy": False}
            rules.append({"type": "required_status_checks", "parameters": parameters})
        if ruleset.merge_queue:
            rules.append({"type": "merge_queue", "parameters": _MERGE_QUEUE})
    return request.page(rules, lambda rule: rule | {"ruleset_id": 1})


@route(f"GET {REPO}/hooks", "repository_hooks=read", role="admin")
def list_hooks(request):
    repo, url = request.repo, f"{request.repo.api_url}/hooks/1"
    hook = (
        {"id": 1, "url": url, "type": "Repository", "name": "web", "active": True, "events": repo.hook_events}
        | shapes.links(url, "test ping")
        | shapes.dates(repo.created_at)
        | {
            "config": {"content_type": "json"},
            "last_response": {"code": 200, "status": "active", "message": "OK"},
        }
    )
    return [hook] if repo.hook_events else []
