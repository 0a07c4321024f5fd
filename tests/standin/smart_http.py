"""Git over HTTP, with GitHub's rules on who may push what."""

import re

from tests.standin.accounts import Token, at_least
from tests.standin.pushes import NO_COMMIT
from tests.standin.server import ApiError, Call, Response

PATH = re.compile(r"/([^/]+/[^/]+?)(?:\.git)?/(info/refs|git-upload-pack|git-receive-pack)")
_CHALLENGE = Response(401, b"Invalid username or token.\n", {"WWW-Authenticate": 'Basic realm="GitHub"'})
_TEXT = {"Content-Type": "text/plain"}
_capabilities: dict[tuple, bytes] = {}


def answer(github, call: Call) -> Response:
    name, endpoint = PATH.fullmatch(call.path).groups()
    advertising = endpoint == "info/refs"
    service = call.query.get("service") if advertising else endpoint
    pushing = service == "git-receive-pack"
    repo = github.repos.get(name.lower())
    try:
        token = github.authenticate(call)
    except ApiError:
        return _CHALLENGE
    if not token and (pushing or not repo or repo.private):
        return _CHALLENGE
    if not repo or (token and not token.sees(repo)) or service not in {"git-upload-pack", "git-receive-pack"}:
        return Response(404, b"Repository not found.\n", _TEXT)
    if pushing and not token.can_push(repo) and not _branches_open_to(token, repo):
        return Response(403, f"Permission to {repo.name}.git denied to {token.login}.\n".encode(), _TEXT)
    if advertising:
        body = _advertise(repo, service, call)
    else:
        body = _receive(repo, token, call) if pushing else _run(repo, service, call)
    kind = "advertisement" if advertising else "result"
    return Response(
        200, body, {"Content-Type": f"application/x-{service}-{kind}", "Cache-Control": "no-cache"}
    )


def _advertise(repo, service: str, call: Call) -> bytes:
    """Version 2 lists no refs, only what the repository's settings allow, so one process answers for all."""
    key = (service, call.headers.get("git-protocol"), (repo.git_dir / "config").read_bytes())
    body = _capabilities.get(key) or _run(repo, service, call, "--advertise-refs")
    if not body.startswith(_packet(b"version 2\n")):
        return _packet(f"# service={service}\n".encode()) + b"0000" + body
    _capabilities[key] = body
    return body


def _run(repo, service: str, call: Call, *options: str) -> bytes:
    protocol = {"GIT_PROTOCOL": call.headers.get("git-protocol", "")}
    command = (service.removeprefix("git-"), "--stateless-rpc", *options, ".")
    return repo.run(*command, stdin=call.body, env=protocol, check=False).stdout


def _receive(repo, token: Token, call: Call) -> bytes:
    call.refs, pack = _read_push(call.body)
    with repo.github.lock:
        for ref, sha in call.refs.items():
            if refusal := _refusal(repo, token, ref, sha, pack):
                return _decline(call.refs, *refusal)
        before = repo.seen_refs
        report = _run(repo, "git-receive-pack", call)
        repo.refs_changed(token.login)
        call.wrote = repo.seen_refs != before
    return report


def _read_push(body: bytes) -> tuple[dict[str, str | None], bytes]:
    refs, at = {}, 0
    while size := int(body[at : at + 4], 16):
        words = body[at + 4 : at + size].partition(b"\0")[0].decode().split()
        if words[0] != "shallow":
            refs[words[2]] = None if words[1] == NO_COMMIT else words[1]
        at += size
    return refs, body[at + 4 :]


def _branches_open_to(token: Token, fork) -> list[str]:
    """The refs of a fork that its pull requests let the parent's maintainers push to."""
    if not fork.parent or not token.can_push(fork.parent):
        return []
    pulls = fork.parent.open_pulls
    return [
        f"refs/heads/{pull.branch}" for pull in pulls if pull.head_repo is fork and pull.maintainer_can_modify
    ]


def _refusal(repo, token: Token, ref: str, sha: str | None, pack: bytes) -> tuple[str, str] | None:
    """The reason that git shows beside the ref, and any message from the remote."""
    if ref.startswith("refs/pull/"):
        return "deny updating a hidden ref", ""
    if not token.can_push(repo) and ref not in _branches_open_to(token, repo):
        return "permission denied", ""
    rules = repo.protections_of(ref.removeprefix("refs/heads/")) if ref.startswith("refs/heads/") else []
    if any(rule.ruleset for rule in rules):
        return (
            "push declined due to repository rule violations",
            f"GH013: Repository rule violations found for {ref}.",
        )
    if rules and not at_least(repo.role(token.login), "admin"):
        return "protected branch hook declined", f"GH006: Protected branch update failed for {ref}."
    if sha and not token.can_edit_workflows() and (path := _new_workflow(repo, sha, pack)):
        who, what = ("a GitHub App", "`workflows` permission")
        if not token.is_installation:
            who, what = ("a Personal Access Token", "`workflow` scope")
        return f"refusing to allow {who} to create or update workflow `{path}` without {what}", ""
    return None


def _new_workflow(repo, sha: str, pack: bytes) -> str | None:
    repo.run("unpack-objects", "-q", stdin=pack, check=False)
    changed = repo.git(
        "log", "--format=", "--name-only", sha, "--not", "--branches", "--", ".github/workflows"
    )
    return next(iter(changed.split()), None)


def _decline(refs, reason: str, message: str) -> bytes:
    lines = ["unpack ok\n", *(f"ng {ref} {reason}\n" for ref in refs)]
    report = b"".join(_packet(line.encode()) for line in lines) + b"0000"
    remark = _packet(f"\2error: {message}\n".encode()) if message else b""
    return remark + _packet(b"\1" + report) + b"0000"


def _packet(data: bytes) -> bytes:
    return b"%04x%b" % (len(data) + 4, data)
