"""Puts GitHub's wording on Gitea's REST API. Git traffic and webhooks do not pass through it."""

import re
import threading

import requests
from flask import Flask, jsonify, request
from werkzeug.serving import make_server

from tests.jobs.samples import eventually

_REVIEW_STATES = {"REQUEST_CHANGES": "CHANGES_REQUESTED", "COMMENT": "COMMENTED"}
_EVENTS = {
    "close": "closed",
    "merge_pull": "merged",
    "change_target_branch": "base_ref_changed",
    "label": "labeled",
}
# What Gitea does not have: check runs, workflow runs (they are off), rulesets and comments listed by diff.
_EMPTY = {
    r"/check-runs$": {"check_runs": []},
    r"/actions/runs$": {"workflow_runs": []},
    r"/rules/branches/|/pulls/comments$": [],
}


class GiteaAdapter:
    """A context manager. `refusals` lists the requests that Gitea did not accept."""

    def __init__(self, gitea_url):
        self.refusals = []
        self._api_url = f"{gitea_url}/api/v1"
        app = Flask(__name__)
        app.before_request(self._answer)
        self._server = make_server("127.0.0.1", 0, app, threaded=True)
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def _answer(self):
        path = request.path
        for pattern, nothing in _EMPTY.items():
            if re.search(pattern, path):
                return jsonify(nothing)
        if request.method == "PUT" and path.endswith("/merge"):
            return self._merge(path)
        if re.search(r"/commits/\w+/pulls$", path):
            answer = self._ask("GET", path.removesuffix("s"))
            return jsonify([answer.json()] if answer.ok else [])
        if path.endswith("/events"):
            timeline = self._ask("GET", path.replace("/events", "/timeline")).json() or []
            return jsonify([_event(entry) for entry in timeline if entry["type"] in _EVENTS])
        if request.method == "DELETE" and "/labels/" in path:  # Gitea wants a label's id
            thread, _, name = path.partition("/labels/")
            ids = {label["name"]: label["id"] for label in self._ask("GET", f"{thread}/labels").json()}
            if name not in ids:
                return {"message": "Label does not exist"}, 404
            path = f"{thread}/labels/{ids[name]}"
        return self._passed_on(path)

    def _passed_on(self, path):
        query = request.args.to_dict()
        if query.get("sort") == "updated":
            query["sort"] = "recentupdate"
        answer = self._ask(request.method, path, params=query, json=request.get_json(silent=True))
        if not answer.ok:
            return self._refused(answer)
        if path.endswith("/requested_reviewers"):  # Gitea answers with the requests, GitHub with the PR
            answer = self._ask("GET", path.removesuffix("/requested_reviewers"))
        body = _translated(path, answer.json()) if answer.content else None
        return jsonify(body), answer.status_code

    def _ask(self, verb, path, **options):
        login = {"Authorization": request.headers["Authorization"]}
        return requests.request(verb, self._api_url + path, headers=login, timeout=60, **options)

    def _refused(self, answer):
        self.refusals.append(f"{request.method} {request.path}: {answer.status_code} {answer.text}")
        return answer.content, answer.status_code

    def _merge(self, path):
        asked = request.get_json()
        fields = {
            "Do": asked["merge_method"],
            "head_commit_id": asked["sha"],
            "MergeTitleField": asked["commit_title"],
            "MergeMessageField": asked["commit_message"],
        }

        def attempt():
            answer = self._ask("POST", path, json=fields)
            return "try again later" not in answer.text.lower() and [answer]  # it is still testing the merge

        [answer] = eventually(attempt)
        if not answer.ok:
            return self._refused(answer)
        landed = self._ask("GET", path.removesuffix("/merge")).json()
        return {"merged": landed["merged"], "sha": landed["merge_commit_sha"]}


def _event(entry):
    is_removal = entry["type"] == "label" and not entry["body"]
    return entry | {"event": "unlabeled" if is_removal else _EVENTS[entry["type"]], "actor": entry["user"]}


def _translated(path, body):
    if isinstance(body, list):
        return [_translated(path, item) for item in body if item.get("state") != "REQUEST_REVIEW"]
    if re.search("/comments(/\\d+)?$", path):
        thread = body.pop("pull_request_url") or body["issue_url"]
        return body | {"issue_url": thread, "html_url": body["html_url"].replace("/pulls/", "/pull/")}
    if "/statuses" in path:
        return body | {"state": body["status"]}
    if path.endswith("/reviews"):
        return body | {"state": _REVIEW_STATES.get(body["state"], body["state"])}
    if path.endswith("/permission") and body["permission"] == "owner":
        return body | {"permission": "admin"}
    if body.get("mergeable") is False:  # Gitea also says so while it is still testing, where GitHub has null
        return body | {"mergeable": None}
    if body.get("pull_request", True) is None:
        del body["pull_request"]
    return body
