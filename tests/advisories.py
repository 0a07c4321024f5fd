"""OSV's API on loopback, and invented records for it. Its matching is its own, not relbot's."""

import json
from urllib.parse import unquote

from packaging.version import Version

from tests.loopback import LoopbackServer, Reply

HIGH = "CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:N/I:N/A:H"


def record(name, package, *spans, ecosystem="PyPI", versions=(), **fields):
    """Each span is `(introduced, fixed)`, where `fixed` may be None."""
    events = [
        {kind: bound}
        for span in spans
        for kind, bound in zip(("introduced", "fixed"), span, strict=True)
        if bound
    ]
    affected = {"package": {"ecosystem": ecosystem, "name": package}, "versions": list(versions)}
    if ecosystem == "GIT":
        affected = {
            "ranges": [{"type": "GIT", "repo": package, "events": events}],
            "versions": list(versions),
        }
    elif events:
        affected["ranges"] = [{"type": "ECOSYSTEM", "events": events}]
    return {"id": name, "modified": "2024-01-01T00:00:00Z", "affected": [affected], **fields}


def write_records(folder, *records):
    folder.mkdir(exist_ok=True)
    for each in records:
        (folder / f"{each['id']}.json").write_text(json.dumps(each))
    return str(folder)


class OsvServer(LoopbackServer):
    """`batches` has each batch's queries. With a `page_size`, every first page holds only a token.

    `commits` lists, by commit, the ids that affect it: the real service works that out from history.
    """

    def __init__(self, *records, page_size=None):
        super().__init__()
        self.records = {each["id"]: each for each in records}
        self.page_size = page_size
        self.commits = {}
        self.batches = []

    def add(self, *records):
        self.records |= {each["id"]: each for each in records}

    def answer(self, path, headers):
        found = path.startswith("/v1/vulns/") and self.records.get(unquote(path.removeprefix("/v1/vulns/")))
        return Reply(body=json.dumps(found).encode()) if found else Reply(404)

    def answer_post(self, path, body):
        queries = json.loads(body)["queries"]
        if path != "/v1/querybatch" or len(queries) > 1000:
            return Reply(400)
        self.batches.append(queries)
        return Reply(body=json.dumps({"results": list(map(self._page, queries))}).encode())

    def _page(self, query):
        found = [
            {"id": each["id"], "modified": each["modified"]}
            for each in self.records.values()
            if "withdrawn" not in each and self._matches(each, query)
        ]
        if not (found and self.page_size):
            return {"vulns": found} if found else {}
        if "page_token" not in query:
            return {"next_page_token": "0"}
        start = int(query["page_token"])
        end = start + self.page_size
        return {"vulns": found[start:end], **({"next_page_token": str(end)} if end < len(found) else {})}

    def _matches(self, found, query):
        if "commit" in query:
            return found["id"] in self.commits.get(query["commit"], ())
        (affected,) = found["affected"]
        if query["package"]["ecosystem"] == "GIT":
            repositories = [each.get("repo") for each in affected.get("ranges", ())]
            return query["package"]["name"] in repositories and query["version"] in affected["versions"]
        if affected.get("package") != query["package"]:
            return False
        if "version" not in query or query["version"] in affected["versions"]:
            return True
        events = [event for each in affected.get("ranges", ()) for event in each["events"]]
        passed = [kind for e in events for kind, at in e.items() if Version(at) <= Version(query["version"])]
        return passed[-1:] == ["introduced"]
