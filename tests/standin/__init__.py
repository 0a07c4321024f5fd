"""A stateful stand-in for GitHub: its REST API, git over HTTP and webhooks, over real bare repositories.

    with GitHub(root) as github:             # validate=False, enterprise=True, bot_login="relbot"
        repo = github.create_repo("acme/torchlet", {"README.md": "hello\\n"})
        repo.grant("alice", "write")
        pull = repo.open_pull("alice", {"a.txt": "a\\n"}, "Add a")
        pull.comment("alice", "@bot help")
        for delivery in github.outbox.drain():
            body, headers = delivery.signed()    # form=True, secret="wrong"
        assert github.violations == []

The bot: `github.environment()` is its settings and `github.bot_login` its login. It has `github.token` and
write access to every repository made by `create_repo`; after `github.install_app(repos=, permissions=)` it
is an App. See also `personal_token(login, scopes)`, `actions_token(repo)`, `create_team("org/team", logins)`.

History (GitRepo, which also works by itself: `GitRepo(path, bare=False)`)
    commit({path: text | bytes | None | Gitlink | Symlink | Executable}, message, branch=, author=, date=,
    parents=), tag(name, sha, annotated=, date=), create_branch(name, start), delete_branch, delete_tag,
    sha(ref), read(path, ref), gitlink(path, ref), message(ref), changed_files(ref), branches(), tags(), git()

Repo
    name, url, clone_url, path, pulls, open_pulls, issues, thread(number), labels, merge_methods, webhooks
    grant(login, role), protect(pattern, checks=, approvals=, ruleset=, merge_queue=), fork(owner), delete()
    add_rule(pattern, kind, ...), is_signed(sha); a queued PR has `queue_entry`, with finish() and remove()
    create_labels(*names), create_milestone(title), release(tag, notes), open_issue(author, title, body)
    open_pull(author, files, title, body, base=, branch=, fork=, maintainer_can_modify=, draft=, number=)
    check(sha, name, conclusion, workflow=, ref=, summary=, event=, file=, run_name=, twin=, new_run=)
    status(sha, context, state, description)
    latest_status(sha, context), reruns, ci_tags (the tag pushes that would have started CI, as name and SHA)

Issue and Pull (`by=` names who acts, by default the author)
    number, url, title, body, author, open, labels, milestone, events, comments, replies (the bot's texts)
    comment(login, text) -> Comment with id, body, reactions, edit(text), delete()
    label(*names), unlabel(*names), set_milestone(title), edit(title=, body=), close(), reopen()

Pull
    branch, head, base, merged, merge_commit, reviewers, draft, stacked, mergeable_unknown_for
    read(path), changed_files(), commits(), push(files, force=), change_base(branch)
    review(login, "approve" | "request_changes" | "comment", body) -> Review with dismiss()
    review_comment(login, text), land("squash" | "merge" | "rebase" | "push")

Logs and time: `github.requests` (REST), `git_requests`, `writes` (REST writes and pushes that took effect),
each a list of Calls; `clear_logs()`; `now()`, `advance(hours=2)`, `clock_offset`. `counted` is `requests`
less the 304s, and after `budget.leave(50)` only so many more are answered within the hour.

Faults: a pattern is searched for in `VERB /path`; a push is `POST /OWNER/NAME.git/git-receive-pack`.

    github.before("POST .*/pulls$", faults.BAD_GATEWAY)           # once; times=None is always; skip=N
    github.after("POST .*/comments$", faults.DROPPED)             # write, then lose the answer
    github.before("PUT .*/merge", lambda call: pull.push(files))  # lose a race
    github.after_write(3, lambda call: worker.kill())
    hook = github.before("", faults.secondary_rate_limit(), times=None); hook.cancel()

The bot tries a failed GET three times, so a fault on a read needs `times=3` or more to be noticed.
"""

from tests.standin import faults
from tests.standin.github import GitHub
from tests.standin.gitrepo import Executable, Gitlink, GitRepo, Symlink
from tests.standin.issues import Comment, Issue
from tests.standin.pulls import Pull, Review
from tests.standin.repo import Repo
from tests.standin.server import ApiError, Call, Response
from tests.standin.webhooks import Delivery

__all__ = [
    "ApiError",
    "Call",
    "Comment",
    "Delivery",
    "Executable",
    "GitHub",
    "GitRepo",
    "Gitlink",
    "Issue",
    "Pull",
    "Repo",
    "Response",
    "Review",
    "Symlink",
    "faults",
]
