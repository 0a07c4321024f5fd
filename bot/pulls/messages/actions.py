"""What `handle-event` says."""

from bot.core.markdown import code
from bot.core.model import Status

DEFAULT_LOGIN = "github-actions[bot]"  # whom the default token of GitHub Actions stands for


def starts_no_ci() -> str:
    return (
        "Pushes made with the default Actions token start no CI. "
        "Give relbot a GitHub App or a personal token, so that its branches and tags are tested."
    )


def not_on_default_branch(path: str, branch: str) -> str:
    return (
        f"There is no {code(path)} on {code(branch)}. A configuration inside the workspace is read from "
        "the default branch, since a checkout may be a PR's. Commit it there, or keep it elsewhere."
    )


def no_comment_id() -> str:
    return (
        "The dispatch event names no comment, so nobody can be authorised. Send its id as "
        "`client_payload.comment_id` or `client_payload.github.payload.comment.id`."
    )


def not_run(comment_id: int, why: str) -> str:
    return f"Comment {comment_id} {why}, so it is not run. Write the command in a new comment."


def summary(event: str, status: Status) -> str:
    """Words a summary for work that has no reply of its own."""
    return f"{'Nothing to do for' if status is Status.UNCHANGED else 'Handled'} this {code(event)} event."


def not_listed(repo: str) -> str:
    return f"Ignored: {code(repo)} is not among the configuration's `repositories`."
