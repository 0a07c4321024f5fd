"""Webhook payloads cut down to what relbot reads."""

import hashlib
import hmac

HEAD, OLD = "a" * 40, "b" * 40
AT = "2026-03-01T12:00:00Z"
REPO = "Acme/Torchlet"
SECRET = "It's a Secret to Everybody"

ISSUE = {"number": 7, "user": {"login": "grace"}, "labels": [{"name": "bug"}], "updated_at": AT}
PULL = ISSUE | {"head": {"ref": "fix", "sha": HEAD}, "base": {"ref": "main", "sha": OLD}}


def payload(action=None, **parts):
    sender = {"login": "ada", "type": "User"}
    return {"action": action, "repository": {"full_name": REPO.lower()}, "sender": sender} | parts


def comment(body="@bot bump nccl", number=11):
    url = f"https://github.example/{REPO}/issues/7#issuecomment-{number}"
    return {"id": number, "body": body, "user": {"login": "ada"}, "html_url": url, "created_at": AT}


def commented(body="@bot bump nccl", number=11):
    return payload("created", issue=ISSUE, comment=comment(body, number))


def headers(body, event="issue_comment"):
    return {
        "Content-Type": "application/json",
        "X-GitHub-Event": event,
        "X-GitHub-Delivery": "guid",
        "X-Hub-Signature-256": "sha256=" + hmac.new(SECRET.encode(), body, hashlib.sha256).hexdigest(),
    }
