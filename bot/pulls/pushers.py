"""Who pushed to a PR. Their approval would be of their own work."""

from bot.context import HostedContext
from bot.forge.records import PullRequest
from bot.pulls.own_pulls import is_untouched, own_commits


def pushers(ctx: HostedContext, pull: PullRequest) -> frozenset[str]:
    """The logins, in lower case, of those who pushed to the PR's branch.

    GitHub's log decides, since a commit may name anyone. Commits count only where it lacks the head.
    """
    if is_untouched(ctx, pull):
        return frozenset()
    pushes = ctx.forge.pushes(pull.head_repo.name, pull.branch) if pull.head_repo else []
    logins, opened = set(), pull.created_at or ctx.now()
    for push in pushes:
        is_own_work = not _is_on_base(ctx, pull, push.commit)
        if is_own_work:
            logins.add(push.by)
        is_made_for_pull = push.kind == "branch_creation" and push.at <= opened
        if is_made_for_pull or (push.at < opened and (push.kind == "force_push" or not is_own_work)):
            break  # what was pushed before that belongs to an earlier use of the branch
    if all(push.commit != pull.head for push in pushes):
        for person in (commit.committer for commit in own_commits(ctx, pull)):
            logins |= {person.name, person.email.partition("@")[0].rpartition("+")[2]}
    return frozenset(login.lower() for login in logins if login)


def _is_on_base(ctx: HostedContext, pull: PullRequest, commit: str) -> bool:
    if commit == pull.head or not ctx.git.resolve(commit):
        return False
    return ctx.git.is_ancestor(commit, ctx.tip(pull.base))
