"""Releases, their milestones, and the PRs that their notes name."""

from collections.abc import Collection

from bot.core.errors import Rejected
from bot.core.markdown import code
from bot.forge.github import outgoing
from bot.forge.github.connection import Json
from bot.forge.github.session import Session, segment
from bot.forge.records import Milestone, PullSummary, Release

_LONGEST_NOTES = 125_000
_AT_ONCE = 100
_LARGEST_NUMBER = 2**31 - 1  # a larger one fails the whole query
_SUMMARIES = """
query($owner: String!, $name: String!) { repository(owner: $owner, name: $name) { FIELDS } }
fragment summary on PullRequest { number title merged author { login } labels(first: 50) { nodes { name } } }
"""
_OF_COMMIT = "{ ... on Commit { associatedPullRequests(first: 3) { nodes { ...summary } } } }"


class ReleasesArea(Session):
    def release(self, tag: str) -> Release | None:
        found = self._api.find(f"{self._path}/releases/tags/{segment(tag)}")  # it finds no draft
        drafts = (each for each in self._api.pages(f"{self._path}/releases") if each["tag_name"] == tag)
        found = found or next(drafts, None)
        return _release(found) if found else None

    def publish_release(self, tag: str, notes: str, *, is_latest: bool, draft: Release | None) -> Release:
        body = outgoing.body(notes, _LONGEST_NOTES)
        fields = {"tag_name": tag, "body": body, "make_latest": str(is_latest).lower()}
        path = f"{self._path}/releases"
        try:
            with self._gate(f"publish the release {tag}"):
                if draft:
                    final = {"draft": False, "prerelease": False}
                    return _release(self._api.send("PATCH", f"{path}/{draft.id}", **fields, **final))
                return _release(self._api.send("POST", path, name=tag, **fields))
        except Rejected as refusal:
            if refusal.status not in (403, 404):
                raise
            advice = (
                f"If the workflows of {code(tag)} differ from the default branch's, "
                "it needs the Workflows permission. The tag stays, so the same command can finish."
            )
            raise Rejected(f"{refusal} {advice}", refusal.status) from None

    def create_milestone(self, title: str) -> Milestone:
        with self._gate(f"open the milestone {title}"):
            made = self._api.send("POST", f"{self._path}/milestones", title=title)
        return Milestone(made["number"], title, open=True)

    def close_milestone(self, milestone: Milestone) -> None:
        with self._gate(f"close the milestone {milestone.title}"):
            self._api.send("PATCH", f"{self._path}/milestones/{milestone.number}", state="closed")

    def close_issue(self, number: int) -> None:
        with self._gate(f"close issue #{number}"):
            self._api.send("PATCH", f"{self._path}/issues/{number}", state="closed")

    def pull_summaries(self, changes: Collection[int | str]) -> dict[int | str, PullSummary]:
        wanted = [each for each in dict.fromkeys(changes) if isinstance(each, str) or each <= _LARGEST_NUMBER]
        found: dict[int | str, PullSummary] = {}
        for start in range(0, len(wanted), _AT_ONCE):
            batch = wanted[start : start + _AT_ONCE]
            query = _SUMMARIES.replace("FIELDS", "\n".join(map(_field, batch)))
            answers = self._graphql("read PRs", query, self._where, ignored="NOT_FOUND")["repository"]
            found |= {change: _summary(pull) for change in batch if (pull := _pull(answers[f"c{change}"]))}
        return found


def _release(data: Json) -> Release:
    return Release(data["id"], data["html_url"], data.get("body") or "", data["draft"])


def _field(change: int | str) -> str:
    if isinstance(change, int):
        return f"c{change}: pullRequest(number: {change}) {{ ...summary }}"
    return f'c{change}: object(oid: "{change}") {_OF_COMMIT}'


def _pull(answer: Json | None) -> Json | None:
    if answer and "associatedPullRequests" in answer:
        return next((each for each in answer["associatedPullRequests"]["nodes"] if each["merged"]), None)
    return answer


def _summary(pull: Json) -> PullSummary:
    labels = tuple(label["name"] for label in pull["labels"]["nodes"])
    return PullSummary(pull["number"], pull["title"], (pull["author"] or {}).get("login"), labels)
