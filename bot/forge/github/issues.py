"""Issues, and the labels and milestones of pull requests too."""

from collections.abc import Sequence
from typing import Literal

from bot.core.errors import Rejected
from bot.forge.github import outgoing, reading
from bot.forge.github.failures import ignoring
from bot.forge.github.session import Session, segment
from bot.forge.records import Issue, Milestone, TimelineEvent


class IssuesArea(Session):
    def issue(self, number: int) -> Issue | None:
        found = self._api.find(f"{self._path}/issues/{number}")
        return reading.issue(found) if found else None

    def issues(
        self,
        *,
        state: Literal["open", "closed", "all"] = "open",
        label: str | None = None,
        author: str | None = None,
        milestone: int | None = None,
    ) -> list[Issue]:
        path = f"{self._path}/issues"
        listed = self._api.pages(path, state=state, labels=label, creator=author, milestone=milestone)
        return list(map(reading.issue, listed))

    def search_issues(self, title: str) -> list[Issue]:
        # In quotes, a word cannot act as a qualifier or an operator.
        words = " ".join(f'"{word}"' for word in title.replace('"', " ").replace("\\", " ").split())
        query = f"repo:{self._name} is:issue in:title {words}"
        return list(map(reading.issue, self._api.pages("/search/issues", "items", q=query)))

    def create_issue(self, title: str, body: str) -> Issue:
        text = {"title": outgoing.title(title), "body": outgoing.body(body)}
        with self._gate("open an issue"):
            return reading.issue(self._api.send("POST", f"{self._path}/issues", **text))

    def edit_issue(self, number: int, body: str) -> None:
        with self._gate(f"edit issue #{number}"):
            self._api.send("PATCH", f"{self._path}/issues/{number}", body=outgoing.body(body))

    def timeline(self, number: int) -> list[TimelineEvent]:
        events = map(reading.event, self._api.pages(f"{self._path}/issues/{number}/events"))
        return sorted(events, key=lambda event: event.at)

    def labels(self) -> list[str]:
        return [label["name"] for label in self._api.pages(f"{self._path}/labels")]

    def add_labels(self, number: int, labels: Sequence[str]) -> None:
        if labels:
            with self._gate(f"label #{number} {', '.join(labels)}"):
                self._api.send("POST", f"{self._path}/issues/{number}/labels", labels=list(labels))

    def remove_label(self, number: int, label: str) -> None:
        with ignoring(404), self._gate(f"remove the label {label} from #{number}"):
            self._api.send("DELETE", f"{self._path}/issues/{number}/labels/{segment(label)}")

    def milestones(self) -> list[Milestone]:
        listed = self._api.pages(f"{self._path}/milestones", state="all")
        return [Milestone(item["number"], item["title"], item["state"] == "open") for item in listed]

    def set_milestone(self, number: int, milestone: int) -> None:
        with self._gate(f"set the milestone of #{number}"):
            answer = self._api.send("PATCH", f"{self._path}/issues/{number}", milestone=milestone)
            if (answer["milestone"] or {}).get("number") != milestone:
                raise Rejected(
                    f"GitHub ignored the milestone for #{number}. Setting one needs write access.", 403
                )
