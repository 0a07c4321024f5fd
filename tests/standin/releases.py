"""Releases, with the habits of GitHub's that catch a client out."""

from dataclasses import dataclass, field

from tests.standin.server import ApiError, invalid, not_found

LONGEST_NOTES = 125_000


@dataclass(eq=False)
class Release:
    repo: object = field(repr=False)
    id: int
    tag: str
    author: str
    target: str  # where a missing tag is made
    name: str = ""
    body: str = ""
    draft: bool = True
    prerelease: bool = False

    def update(self, data: dict, token) -> None:
        """Applies a request's fields. Publishing makes a missing tag, and by default makes it the latest."""
        repo, is_draft = self.repo, data.get("draft", self.draft)
        if len(data.get("body", "")) > LONGEST_NOTES:
            raise invalid("Release", f"body is too long (maximum is {LONGEST_NOTES} characters)", "body")
        if not is_draft and repo.published(self.tag) not in (None, self):
            error = {"resource": "Release", "code": "already_exists", "field": "tag_name"}
            raise ApiError(422, "Validation Failed", errors=[error])
        tagged = repo.find(f"refs/tags/{self.tag}")
        if not (commit := tagged or repo.find(data.get("target_commitish", self.target))):
            raise invalid("Release", field="target_commitish")
        changes_workflows = repo.git("diff", "--name-only", repo.sha(), commit, "--", ".github/workflows")
        if changes_workflows and not token.can_edit_workflows():
            raise not_found()
        for name in data.keys() & {"name", "body", "draft", "prerelease"}:
            setattr(self, name, data[name])
        if not is_draft and not tagged:
            repo.set_ref(f"refs/tags/{self.tag}", commit, token.login)
        if not is_draft and not self.prerelease and data.get("make_latest", "true") == "true":
            repo.latest_release = self
