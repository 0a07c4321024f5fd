"""Makes jobs of comments, whether GitHub delivered them or they were fetched."""

from collections.abc import Sequence

from bot.core.model import CommandComment, Job, branch_lane, thread_lane
from bot.dispatch.command_lines import command_lines
from bot.features import command_registry
from bot.forge.records import Comment


def comment_job(repo: str, comment: CommandComment) -> Job:
    """The job for a comment, the same whether it was delivered or swept up."""
    makes_branches = command_registry.runs_in_branch_lane(comment)
    lane = branch_lane(repo) if makes_branches else thread_lane(repo, comment.number)
    return Job(comment.job_id, repo, lane, comment)


def commands_in(comment: Comment, mention: Sequence[str], *, swept: bool = False) -> CommandComment | None:
    if not (lines := command_lines(comment.body, mention)):
        return None
    return CommandComment(
        kind=comment.kind,
        id=comment.id,
        number=comment.number,
        on_pull=comment.on_pull,
        author=comment.author,
        url=comment.url,
        created_at=comment.created_at.isoformat(),
        lines=lines,
        swept=swept,
    )
