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


class User(BaseModel):
    login: str = "ghost"  # GitHub's name for a deleted account
    type: str = "User"


class Label(BaseModel):
    name: str


class Milestone(BaseModel):
    title: str


class Repository(BaseModel):
    full_name: str


class Authored(BaseModel):
    user: User | None = None

    @property
    def author(self) -> str:
        return (self.user or User()).login


class Issue(Authored):
    number: Number
    labels: list[Label] = []
    milestone: Milestone | None = None
    updated_at: Time | None = None
    pull_request: dict[str, Any] | None = None


class Tip(BaseModel):
    ref: str
    sha: Sha


class Pull(Issue):
    head: Tip
    base: Tip
    merged: bool | None = None


class Comment(Authored):
    id: Number
    body: str | None = None
    html_url: str
    created_at: Time


class Review(Authored):
    id: Number
    body: str | None = None
    html_url: str
    submitted_at: Time | None = None
    state: str
    commit_id: Sha | None = None


class Was(BaseModel):
    value: str = Field(alias="from")


class BaseChange(BaseModel):
    ref: Was


class Changes(BaseModel):
    base: BaseChange | None = None


class Run(BaseModel):
    head_sha: Sha


class Envelope(BaseModel):
    action: str | None = None
    repository: Repository | None = None
    sender: User | None = None


class IssuePayload(BaseModel):
    issue: Issue
    label: Label | None = None


class IssueCommentPayload(BaseModel):
    issue: Issue
    comment: Comment


class PullPayload(BaseModel):
    pull_request: Pull
    label: Label | None = None
    before: str | None = None
    changes: Changes | None = None


class ReviewCommentPayload(BaseModel):
    pull_request: Pull
    comment: Comment


class ReviewPayload(BaseModel):
    pull_request: Pull
    review: Review


class StatusPayload(BaseModel):
    sha: Sha
    context: str
    state: str


class PushPayload(BaseModel):
    ref: str
    before: Sha
    after: Sha
    deleted: bool = False


Shape = TypeVar("Shape", bound=BaseModel)


def read(shape: type[Shape], payload: object) -> Shape:
    try:
        return shape.model_validate(payload)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or shape.__name__.lower()
        raise Invalid(f"The payload is malformed at `{place}`: {first['msg']}.") from None
