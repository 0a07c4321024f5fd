"""All that people can see of a repository, in a form that two runs of one story share."""

import re

from bot.core.markers import without_markers

_SHA = re.compile(r"\b[0-9a-f]{7,40}\b")
_TIME = re.compile(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d(:\d\d)?")
_ID = re.compile(r"(?:(?<=comment-)|(?<=/runs/)|(?<=/job/))\d+")
# A job that dies right after the merge finds the PR merged when it runs again, and says that instead.
_MERGED = re.compile(r"Merged (?:already: )?(`\w+`) (?:into|is in) (`\w+` as \w+\.)(?: Approved by `\w+`\.)?")


class EndState:
    """A commit's SHA depends on the clock, so each is named by its tree and its depth instead."""

    def __init__(self, repo):
        self._repo = repo
        self._names, self._messages, depths = {}, {}, {}
        started = [sha for _, sha in repo.ci_tags]
        log = repo.git("log", "-z", "--all", "--topo-order", "--reverse", "--format=%H %T %P%n%B", *started)
        for entry in log.split("\0")[:-1]:
            header, _, message = entry.partition("\n")
            sha, tree, *parents = header.split()
            depths[sha] = 1 + sum(depths[parent] for parent in parents)
            self._names[sha[:7]] = f"<{tree[:6]} at {depths[sha]}>"
            self._messages[sha] = message

    def facts(self):
        repo = self._repo
        statuses = {(self._text(each.sha), each.context): each.state for each in repo.statuses}
        facts = {
            "branches": {
                name: self._text(f"{sha} {self._messages[sha]}") for name, sha in repo.branches().items()
            },
            "tags": {name: self._text(sha) for name, sha in repo.tags().items()},
            "CI starts": sorted((name, self._text(sha)) for name, sha in repo.ci_tags),
            "statuses": statuses,
        }
        for thread in repo.threads:
            facts |= {f"#{thread.number} {key}": value for key, value in self._thread(thread).items()}
        return facts

    def _thread(self, thread):
        facts = {
            "text": (thread.title, self._text(without_markers(thread.body))),
            "state": (thread.open, thread.milestone, sorted(thread.labels)),
            "events": sorted((event.name, event.label or "") for event in thread.events),
            "comments": sorted(self._comment(body) for body in thread.replies),
            "reactions": [comment.reactions for comment in thread.comments if comment.reactions],
        }
        if thread.is_pull:
            facts["pull"] = (thread.branch, thread.base, self._text(thread.head), thread.reviewers)
        return facts

    def _comment(self, body):
        tag, _, text = body.partition("\n")
        if "Merged already" in text:
            text = text.replace("☑️", "✅")
        text = _MERGED.sub(r"Merged \1 into \2", text)
        return self._text(f"{tag} {without_markers(text).strip()}")

    def _text(self, text):
        text = _SHA.sub(lambda sha: self._names.get(sha[0][:7], "<a replaced commit>"), text)
        return _TIME.sub("TIME", _ID.sub("ID", text.replace(self._repo.github.url, "")))
