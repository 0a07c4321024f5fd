"""Users, teams, collaborators and the App."""

from tests.standin import ci_shapes, shapes
from tests.standin.accounts import Token, at_least
from tests.standin.routes.router import APP_ONLY, REPO, route
from tests.standin.server import ApiError, not_found

_COUNTS = dict.fromkeys(("public_repos", "public_gists", "followers", "following"), 0)
_LEGACY_PERMISSION = {"triage": "read", "maintain": "write"}


def abilities(role: str) -> dict[str, bool]:
    names = {"pull": "read", "triage": "triage", "push": "write", "maintain": "maintain", "admin": "admin"}
    return {name: at_least(role, needed) for name, needed in names.items()}


@route("GET /user")
def get_own_user(request):
    if request.token.is_installation:
        raise ApiError(403, "Resource not accessible by integration")
    return get_user(request, request.token.login)


@route("GET /users/{username}")
def get_user(request, username):
    github = request.github
    if username.lower() not in github.users:
        raise not_found()
    profile = dict.fromkeys(("name", "company", "blog", "location", "email", "hireable", "bio"))
    return shapes.user(github, github.user(username)) | profile | _COUNTS | shapes.dates(github.now())


@route(f"GET {REPO}/collaborators/{{username}}/permission", role="write")
def get_permission(request, username):
    github, role = request.github, request.repo.role(username)
    if username.lower() not in github.users:
        raise ApiError(404, f"{username} is not a user")
    granted, name = request.repo.roles.get(username.lower(), (None, None))
    name = "" if role == "none" else name if granted == role else role
    person = shapes.user(github, github.user(username)) | {"role_name": name, "permissions": abilities(role)}
    return {"permission": _LEGACY_PERMISSION.get(role, role), "role_name": name, "user": person}


@route("GET /orgs/{org}/teams/{team_slug}", "members=read")
def get_team(request, org, team_slug):
    github, name = request.github, f"{org}/{team_slug}".lower()
    if name not in github.teams:
        raise not_found()
    when = shapes.dates(github.now())
    organization = (
        shapes.user(github, org, "Organization")
        | shapes.links(f"{github.api_url}/orgs/{org}", "hooks issues members public_members")
        | {"description": None, "archived_at": None}
        | {"has_organization_projects": False, "has_repository_projects": False}
    )
    sizes = {"members_count": len(github.teams[name]), "repos_count": 0}
    return shapes.team(github, name) | when | sizes | {"organization": organization | _COUNTS | when}


@route("GET /orgs/{org}/teams/{team_slug}/memberships/{username}", "members=read")
def get_membership(request, org, team_slug, username):
    if username.lower() not in map(str.lower, request.github.teams.get(f"{org}/{team_slug}".lower(), ())):
        raise not_found()
    return {"url": request.github.api_url + request.call.path, "role": "member", "state": "active"}


@route("GET /app", APP_ONLY)
def get_app(request):
    app = request.github.app
    own = {"id": app.id, "permissions": app.permissions, "events": app.events}
    return ci_shapes.app(request.github, app.slug) | own


@route(f"GET {REPO}/installation", APP_ONLY)
def get_installation(request):
    github, app, owner = request.github, request.github.app, request.repo.owner
    if not app.installed_on(request.repo):
        raise not_found()
    number = shapes.stable_id(owner)
    return (
        shapes.links(f"{github.api_url}/app/installations/{number}", "access_tokens repositories html")
        | shapes.dates(app.installed_at)
        | dict.fromkeys(("single_file_name", "suspended_by", "suspended_at"))
        | {"id": number, "account": shapes.user(github, owner, "Organization")}
        | {"target_id": number, "target_type": "Organization", "app_id": app.id, "app_slug": app.slug}
        | {"repository_selection": "all" if app.repos is None else "selected"}
        | {"permissions": app.permissions, "events": app.events}
    )


@route("POST /app/installations/{installation_id}/access_tokens", APP_ONLY, status=201)
def create_token(request, installation_id):
    github, app = request.github, request.github.app
    installed = {
        name.partition("/")[2]: name
        for name, repo in github.repos.items()
        if app.installed_on(repo) and shapes.stable_id(repo.owner) == installation_id
    }
    if not installed:
        raise not_found()
    wanted = [name.lower() for name in request.call.json.get("repositories", installed)]
    if not installed.keys() >= set(wanted):
        raise ApiError(422, "There is at least one repository that does not exist or is not accessible.")
    expires_at = github.now() + app.token_lifetime
    token = Token(app.login, None, dict(app.permissions), frozenset(map(installed.get, wanted)), expires_at)
    secret = github.issue_token(f"ghs_{app.id}", token)
    return {"token": secret, "expires_at": shapes.time(expires_at), "permissions": app.permissions}
