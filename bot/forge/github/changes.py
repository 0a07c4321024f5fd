"""What has changed lately, for those who missed the webhooks."""

from collections.abc import Sequence
from datetime import datetime
from itertools import takewhile

from bot.core.errors import Failed
from bot.forge.github import reading
from bot.forge.github.session import Session
from bot.forge.records import PullRequest

_PULLS_A_QUERY = 50
_REVIEW_EDITS = """
query($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      reviews(last: 100) { nodes { url lastEditedAt comments(first: 100) { nodes { url lastEditedAt } } } }
    }
  }
}"""


class ChangesArea(Session):
    def recent_pulls(self, since: datetime) -> list[PullRequest]:
        if not self._api.has_changed(f"{self._path}/pulls", since, state="all"):
            return []  # a whole page would take a hundred times the room among the kept answers
        listed = self._api.pages(f"{self._path}/pulls", state="all", sort="updated", direction="desc")
        recent = takewhile(lambda pull: datetime.fromisoformat(pull["updated_at"]) >= since, listed)
        return list(map(reading.pull, recent))

    def review_texts(self, numbers: Sequence[int]) -> dict[int, list[str]]:
        found = {}
        for start in range(0, len(numbers), _PULLS_A_QUERY):
            fields = " ".join(
                f"p{number}: pullRequest(number: {number}) {{ reviews(last: 100) {{ nodes {{ body }} }} }}"
                for number in numbers[start : start + _PULLS_A_QUERY]
            )
            for key, pull in self._ask("list reviews", fields).items():
                found[int(key[1:])] = [review["body"] for review in pull["reviews"]["nodes"] if review]
        return found

    def unedited_reviews(self, number: int) -> set[str]:
        """The URLs of a PR's reviews, and of their inline comments, that were never edited.

        REST does not say whether a review was edited. This POST only reads.
        """
        where = self._where | {"number": number}
        answer = self._api.send("POST", self._api.graphql_url, query=_REVIEW_EDITS, variables=where)
        if answer.get("errors"):
            raise Failed(f"GitHub would not say which reviews of #{number} were edited.")
        reviews = answer["data"]["repository"]["pullRequest"]["reviews"]["nodes"]
        inline = [
            each for review in reviews if review for each in review.get("comments", {}).get("nodes", ())
        ]
        return {each["url"] for each in [*reviews, *inline] if each and not each["lastEditedAt"]}
