"""The parts of GitHub's webhook payloads that relbot reads. Everything else in them is ignored."""

from datetime import datetime
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, Field, ValidationError

from bot.core.errors import Invalid


def _readable_time(text: str) -> str:
    datetime.fromisoformat(text)
    return text


Time = Annotated[str, AfterValidator(_readable_time)]
Sha = Annotated[str, Field(pattern=r"^[0-9a-f]{40,64}$")]
Number = Annotated[int, Field(gt=0, lt=2**63)]


class SentUser(BaseModel):
    login: str = "ghost"  # GitHub's name for a deleted account
    type: str = "User"


class SentLabel(BaseModel):
    name: str


class SentMilestone(BaseModel):
    title: str


class SentRepository(BaseModel):
    full_name: str


class Authored(BaseModel):
    user: SentUser | None = None

    @property
    def author(self) -> str:
        return (self.user or SentUser()).login


class SentIssue(Authored):
    number: Number
    labels: list[SentLabel] = []
    milestone: SentMilestone | None = None
    updated_at: Time | None = None
    pull_request: dict[str, Any] | None = None


class BranchTip(BaseModel):
    ref: str
    sha: Sha


class SentPull(SentIssue):
    head: BranchTip
    base: BranchTip
    merged: bool | None = None


class SentComment(Authored):
    id: Number
    body: str | None = None
    html_url: str
    created_at: Time


class SentReview(Authored):
    id: Number
    body: str | None = None
    html_url: str
    submitted_at: Time | None = None
    state: str
    commit_id: Sha | None = None


class EarlierValue(BaseModel):
    value: str = Field(alias="from")


class BaseChange(BaseModel):
    ref: EarlierValue


class PullEdits(BaseModel):
    base: BaseChange | None = None


class SentSuite(BaseModel):
    head_branch: str | None = None


class SentRun(SentSuite):
    head_sha: Sha
    check_suite: SentSuite | None = None  # a check run names its branch there


class SentMergeGroup(BaseModel):
    head_sha: Sha
    head_ref: str


class Envelope(BaseModel):
    action: str | None = None
    repository: SentRepository | None = None
    sender: SentUser | None = None


class IssuePayload(BaseModel):
    issue: SentIssue
    label: SentLabel | None = None


class IssueCommentPayload(BaseModel):
    issue: SentIssue
    comment: SentComment


class PullPayload(BaseModel):
    pull_request: SentPull
    label: SentLabel | None = None
    before: str | None = None
    changes: PullEdits | None = None


class ReviewCommentPayload(BaseModel):
    pull_request: SentPull
    comment: SentComment


class ReviewPayload(BaseModel):
    pull_request: SentPull
    review: SentReview


class StatusPayload(BaseModel):
    sha: Sha
    context: str
    state: str


class PushPayload(BaseModel):
    ref: str
    before: Sha
    after: Sha
    deleted: bool = False


Payload = TypeVar("Payload", bound=BaseModel)


def read(shape: type[Payload], payload: object) -> Payload:
    try:
        return shape.model_validate(payload)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or shape.__name__.removeprefix("Sent").lower()
        raise Invalid(f"The payload is malformed at `{place}`: {first['msg']}.") from None
