"""The draft PR whose heads are a bisection's probes."""

from dataclasses import replace

from bot.context import HostedContext, signing
from bot.core import labels as label_rules
from bot.core.branch_names import BranchKind, branch_name
from bot.core.errors import Failed
from bot.features.bisect.messages import progress as say
from bot.features.bisect.rules.state import Bisection, Probe
from bot.forge.records import PullRequest
from bot.pulls import ciflow
from bot.pulls.provenance import Provenance, is_own, provenance, store_provenance


class ProbePull:
    """`number` is that of the PR which is bisected. Each step looks first, so it may be repeated."""

    def __init__(self, ctx: HostedContext, number: int) -> None:
        self._ctx = ctx
        self._number = number
        self.branch = branch_name(BranchKind.BISECT, str(number), "", "")

    @property
    def tip(self) -> str | None:
        return self._ctx.git.branch(self.branch)

    def holds(self, state: Bisection, probe: Probe) -> bool:
        """Whether the branch is at this probe already, as after a job that died."""
        commit = self._ctx.git.commit(self.tip) if self.tip else None
        is_ours = commit and self._ctx.made(commit) and commit.parents == (state.base,)
        return bool(commit and is_ours and say.trailer(state, probe) in commit.message.splitlines())

    def push(self, state: Bisection, probe: Probe, tree: str) -> None:
        ctx = self._ctx
        message = ctx.config.commit.message(say.commit_message(state, probe), ctx.author)
        commit = ctx.git.write_commit(tree, [state.base], message, ctx.committer, ctx.author)
        head = signing.signed_for(ctx, state.branch, commit, state.base)
        self.watch(head)
        with ctx.again_if_moved():
            ctx.git.move(f"refs/heads/{self.branch}", head, expected=state.tip)

    def watch(self, sha: str) -> None:
        self._ctx.index.add(self._ctx.name, [(topic(sha), str(self._number))])

    def start_ci(self, state: Bisection) -> Bisection:
        """Opens the PR if need be, and points its ciflow tags at the probe that was pushed last."""
        ctx, head = self._ctx, str(self.tip)
        self.watch(head)  # again, since an earlier job may have pushed it
        number = state.pull or self._open(state, head).number
        if ctx.config.ciflow.push_tags and (tags := ciflow.wanted_tags(ctx, number, state.labels)):
            ciflow.set_tags(ctx, tags, head, ciflow.existing_tags(ctx, number))
        return replace(state, pull=number, tip=head)

    def _open(self, state: Bisection, head: str) -> PullRequest:
        ctx = self._ctx
        title, body = (
            ctx.config.commit.titled(say.pull_title(self._number)),
            say.pull_body(state, self._number),
        )
        pull = ctx.forge.open_pull_from(self.branch) or ctx.forge.create_pull(
            self.branch, state.branch, title, body, draft=True
        )
        if not is_own(ctx, pull):
            raise Failed(f"Someone else opened #{pull.number} from its branch.")
        if provenance(ctx, pull) is None:  # before the labels, whose tags need it
            record = Provenance(head, state.id, [state.by] if state.by else [], trusted=True, title=title)
            store_provenance(ctx, pull, record, title, body)
        if missing := label_rules.lacking(state.labels, pull.labels):
            ctx.forge.add_labels(pull.number, missing)
        return pull

    def remove(self) -> None:
        """Closes the PR, which takes its tags away. The branch goes last, since the sweep looks for it."""
        if tip := self.tip:
            if pull := self._ctx.forge.open_pull_from(self.branch):
                self._ctx.forge.close_pull(pull.number)
            with self._ctx.again_if_moved():
                self._ctx.git.move(f"refs/heads/{self.branch}", None, expected=tip)


def topic(sha: str) -> str:
    """The index's topic for the PRs whose bisection has this probe."""
    return f"bisect {sha}"


def bisected_pull(branch: str | None) -> int | None:
    """The number of the PR that this branch holds the probes for."""
    number = (branch or "").removeprefix(BranchKind.BISECT.prefix)
    return int(number) if number != branch and number.isascii() and number.isdecimal() else None
