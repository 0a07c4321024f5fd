"""What the stories about `merge` share."""

from bot.core.markers import without_markers


def approved(repo, ci="success", *, files=None, title="Add a", body="", **options):
    """Alice's PR, approved by Bob a while ago, with the check `test` in that state (None: running)."""
    pull = repo.open_pull("alice", files or {f"{repo.next_number()}.txt": "a\n"}, title, body, **options)
    pull.review("bob")
    repo.check(pull.head, "test", ci)
    repo.github.advance(seconds=5)
    repo.github.outbox.clear()
    return pull


def waiting(bot, repo, command="@bot merge", **options):
    pull = approved(repo, None, **options)
    bot.ask(pull, command)
    assert (bot.status, pull.labels[-1:]) == ("waiting", ["merging"])
    return pull


def passes(bot, pull):
    pull.repo.check(pull.head, "test")
    bot.settle()


def endings(pull):
    """The comments that tell how a wait ended."""
    return [without_markers(body) for body in pull.replies if body.startswith("<!-- relbot:merge ")]


def record_comment(pull):
    return next(each for each in pull.comments if each.body.startswith("<!-- relbot:sticky merge -->"))


def merge_calls(github):
    return [call for call in github.requests if str(call).endswith("/merge")]
