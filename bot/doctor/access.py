"""Checks of what the credentials may do in one repository, and of what GitHub tells the bot."""

from collections.abc import Iterator

from bot.core.errors import Rejected
from bot.core.markdown import code, codes
from bot.core.model import Finding
from bot.forge.protocol import HostedForge
from bot.forge.records import Access

PERMISSIONS = {
    "metadata": ("read", "looking up roles"),
    "contents": ("write", "pushing and merging"),
    "workflows": ("write", "pushing commits that change workflow files"),
    "pull_requests": ("write", "opening PRs"),
    "issues": ("write", "comments, labels and the dashboard"),
    "statuses": ("write", "reading CI and setting statuses"),
    "checks": ("read", "reading CI"),
    "actions": ("write", "`retry`"),
    "merge_queues": ("write", "merge queues"),
    "members": ("read", "teams as reviewers"),
}
EVENTS = {
    "issue_comment": "commands in comments",
    "pull_request_review_comment": "commands in comments on a diff",
    "pull_request_review": "approvals, and commands in reviews",
    "pull_request": "labels, pushes and landings",
    "issues": "milestones",
    "push": "changes that land on a branch",
    "status": "CI that reports statuses",
    "check_run": "CI that reports checks",
    "check_suite": "the end of a suite of checks",
    "workflow_run": "the end of a workflow",
    "merge_group": "merge queues",
}
_FOR_QUEUES = {"merge_queues", "merge_group"}  # checked with the branch's rules, where it has a queue
_DISPENSABLE = {"members", "read:org", "check_suite", "workflow_run"}  # many repositories never miss them
_LEVELS = ["read", "write", "admin"]


def _lacking(rule: str, name: str, reason: str) -> Finding:
    return Finding(f"{rule} {name}", "review" if name in _DISPENSABLE else "fail", reason)


def permissions(access: Access, login: str, *, is_private: bool) -> Iterator[Finding]:
    if access.permissions is not None:
        yield from _of_app(access.permissions)
        return
    if access.can_push:
        yield Finding("write access", "pass", f"{code(login)} can push.")
    elif access.can_push is not None:
        yield Finding("write access", "fail", f"{code(login)} cannot push. Give it the Write role here.")
    if access.scopes is not None:
        yield from _of_classic_token(set(access.scopes), is_private)
    else:
        needed = codes(f"{name}: {level}" for name, (level, _) in PERMISSIONS.items())
        yield Finding("permissions", "unknown", f"GitHub does not list this token's. It needs {needed}.")


def _of_app(granted: dict[str, str]) -> Iterator[Finding]:
    for name, (level, purpose) in PERMISSIONS.items():
        if name in _FOR_QUEUES:
            continue
        if granted.get(name) in _LEVELS[_LEVELS.index(level) :]:
            yield Finding(f"permission {name}", "pass", f"It has {granted[name]}.")
        else:
            fix = "Grant it under the App's Permissions & events, then accept the change on the installation."
            yield _lacking(
                "permission", name, f"The App needs {code(f'{name}: {level}')} for {purpose}. {fix}"
            )


def _of_classic_token(scopes: set[str], is_private: bool) -> Iterator[Finding]:
    needs = {
        "repo": ({"repo"} if is_private else {"repo", "public_repo"}, "any write"),
        "workflow": ({"workflow"}, PERMISSIONS["workflows"][1]),
        "read:org": ({"read:org", "write:org", "admin:org"}, PERMISSIONS["members"][1]),
    }
    for name, (enough, purpose) in needs.items():
        if scopes & enough:
            yield Finding(f"scope {name}", "pass", "The token has it.")
        else:
            fix = "Add it to the token, under Developer settings."
            yield _lacking("scope", name, f"The token needs the scope {code(name)} for {purpose}. {fix}")


def reads_ci(hub: HostedForge, commit: str) -> Iterator[Finding]:
    """Checks that CI can be read, for a token whose permissions GitHub does not list."""
    try:
        hub.checks(commit)
    except Rejected as refusal:
        fix = "`ci` and `merge` need Checks, which no fine-grained token has. Use an App or a classic one."
        yield Finding("reading CI", "fail", f"{refusal} {fix}")
    else:
        yield Finding("reading CI", "pass", "The token can read checks and statuses.")


def events(access: Access) -> Iterator[Finding]:
    if access.events is None:
        reason = f"Only an admin's token may list webhooks. Check that one sends {codes(EVENTS)}."
        yield Finding("events", "unknown", reason)
        return
    fix = (
        "Subscribe to it under the App's Permissions & events."
        if access.permissions is not None
        else "Add it under the repository's Settings, Webhooks, unless an organisation's webhook sends it."
    )
    for name, purpose in EVENTS.items():
        if name in _FOR_QUEUES:
            continue
        if {name, "*"} & set(access.events):
            yield Finding(f"event {name}", "pass", "It is sent.")
        else:
            yield _lacking("event", name, f"Without {code(name)} the bot misses {purpose}. {fix}")
