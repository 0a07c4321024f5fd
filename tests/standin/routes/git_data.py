"""Blobs, trees and commits made through the API. GitHub signs the commits that an App leaves anonymous."""

import base64
from tempfile import TemporaryDirectory

from tests.standin import shapes
from tests.standin.pushes import NO_COMMIT
from tests.standin.routes.router import REPO, route
from tests.standin.server import ApiError

_SIGNATURE = "-----BEGIN PGP SIGNATURE-----\n \n c3RhbmQtaW4=\n -----END PGP SIGNATURE-----"


def _write(repo, kind: str, content: bytes) -> str:
    return repo.git("hash-object", "-t", kind, "-w", "--stdin", stdin=content)


def _link(repo, kind: str, sha: str) -> dict:
    return {"sha": sha, "url": f"{repo.api_url}/git/{kind}/{sha}"}


def _require(repo, sha: str) -> str:
    if repo.run("cat-file", "-e", sha, check=False).returncode:
        raise ApiError(422, f"{sha} is not a valid object")
    return sha


@route(f"POST {REPO}/git/blobs", "contents=write", role="write", status=201)
def create_blob(request):
    data = request.call.json
    content = (
        base64.b64decode(data["content"]) if data.get("encoding") == "base64" else data["content"].encode()
    )
    return _link(request.repo, "blobs", _write(request.repo, "blob", content))


@route(f"POST {REPO}/git/trees", "contents=write", role="write", status=201)
def create_tree(request):
    repo, data, rows = request.repo, request.call.json, []
    for entry in data["tree"]:
        if entry["path"].startswith(".github/workflows/") and not request.token.can_edit_workflows():
            raise ApiError(403, "Resource not accessible by integration")
        sha = _write(repo, "blob", entry["content"].encode()) if "content" in entry else entry["sha"]
        if sha and entry["type"] != "commit":
            _require(repo, sha)
        rows.append(f"{entry['mode'] if sha else 0} {sha or NO_COMMIT}\t{entry['path']}\0")
    with TemporaryDirectory() as folder:
        index = {"GIT_INDEX_FILE": f"{folder}/index"}
        repo.git(
            "read-tree", _require(repo, data["base_tree"]) if "base_tree" in data else "--empty", env=index
        )
        repo.git("update-index", "-z", "--index-info", stdin="".join(rows).encode(), env=index)
        return _link(repo, "trees", repo.git("write-tree", env=index)) | {"truncated": False, "tree": []}


@route(f"POST {REPO}/git/commits", "contents=write", role="write", status=201)
def create_commit(request):
    repo, data, login = request.repo, request.call.json, request.token.login
    is_signed = request.token.is_installation and not data.keys() & {"author", "committer", "signature"}
    address = f"{shapes.user(request.github, login)['id']}+{login}@users.noreply.127.0.0.1"
    people = {"author": {"name": login, "email": address}}
    people["committer"] = {"name": "GitHub", "email": "noreply@github.com"} if is_signed else people["author"]
    people |= {role: data[role] for role in people if role in data}
    lines = [
        f"tree {_require(repo, data['tree'])}",
        *(f"parent {_require(repo, sha)}" for sha in data.get("parents", ())),
        *(f"{role} " + repo.signature("{name} <{email}>".format(**who)) for role, who in people.items()),
        *([f"gpgsig {_SIGNATURE}"] if is_signed else []),
    ]
    sha = _write(repo, "commit", "\n".join([*lines, "", data["message"]]).encode())
    verification = {"verified": is_signed, "reason": "valid" if is_signed else "unsigned"}
    return (
        _link(repo, "commits", sha)
        | {role: who | {"date": shapes.time(repo.now())} for role, who in people.items()}
        | {"node_id": f"C_{sha}", "html_url": f"{repo.url}/commit/{sha}", "message": data["message"]}
        | {"tree": _link(repo, "trees", data["tree"])}
        | {"parents": [_link(repo, "commits", each) | {"html_url": ""} for each in data.get("parents", ())]}
        | {"verification": verification | dict.fromkeys(("signature", "payload", "verified_at"))}
    )
