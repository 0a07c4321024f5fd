"""Has GitHub sign the bot's commits, by making them again through its API."""

from bot.config.commit import with_trailer
from bot.context.base import Context
from bot.context.hosted import HostedContext
from bot.core.errors import Failed
from bot.core.markdown import code
from bot.forge.records import TreeEdit
from bot.git import Commit
from bot.git.objects import FileChange


def is_required(ctx: Context, branch: str) -> bool:
    if not isinstance(ctx, HostedContext):
        return False
    return ctx.once(("required signatures", branch), lambda: ctx.forge.requires_signatures(branch))


def will_sign(ctx: Context, branch: str) -> bool:
    """Whether commits that are meant for this branch get signed."""
    return ctx.is_app and (ctx.config.commit.sign or is_required(ctx, branch))


def has_signed_tip(ctx: Context, branch: str) -> bool:
    return b"\ngpgsig" in ctx.git.git("cat-file", "commit", ctx.tip(branch)).output.partition(b"\n\n")[0]


def signed_for(ctx: Context, branch: str, head: str, since: str | None) -> str:
    """The head to push for this branch: a signed copy of the commits after `since`, if one is called for.

    The commits must form a line. The copy is fetched, so that it can be pushed with a lease like any other.
    """
    if not isinstance(ctx, HostedContext) or not will_sign(ctx, branch):
        return head
    tip, tree = since, ctx.git.commit(since).tree if since else None
    for commit in ctx.git.log("--reverse", f"{since}..{head}" if since else head):
        changes = ctx.git.changes(tree or ctx.git.empty_tree(), commit.tree)
        tree = ctx.forge.create_tree(tree, _edits(ctx, changes))
        if tree != commit.tree:
            raise Failed(
                f"GitHub built other files than mine for {code(commit.subject)}, so I pushed nothing."
            )
        tip = ctx.forge.create_signed_commit(commit.tree, [tip] if tip else [], _message(ctx, commit))
    ctx.git.fetch_commit(str(tip))
    return str(tip)


def _edits(ctx: HostedContext, changes: list[FileChange]) -> list[TreeEdit]:
    """Lists a commit's edits. Deletions come first, since a file may take a folder's place."""
    deleted = [
        TreeEdit(each.path, each.old.mode, each.old.kind) for each in changes if each.old and not each.new
    ]
    written = {each.path: each.new for each in changes if each.new}
    contents = ctx.git.blobs(new.oid for new in written.values() if new.kind == "blob")
    return deleted + [
        TreeEdit(path, new.mode, new.kind, new.oid, contents.get(new.oid)) for path, new in written.items()
    ]


def _message(ctx: HostedContext, commit: Commit) -> str:
    """The message of a signed copy. Its author must be the bot, so anyone else is credited in a trailer."""
    credit = f"Co-authored-by: {commit.author.name} <{commit.author.email}>"
    is_credited = commit.author.email == ctx.committer.email or credit in commit.message.splitlines()
    return commit.message if is_credited else with_trailer(commit.message, credit) + "\n"
