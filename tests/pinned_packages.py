"""Dependencies for the tests of `check`: each is a package, pinned in a file of its own name."""


def packages(*names, **keys):
    return {name: {"source": {"pypi": name}, "pins": [{"file": name}], **keys} for name in names}


def row(table, label):
    """The cells of the row that starts so, by their headings."""
    lines = [line[2:-2].split(" | ") for line in table.splitlines() if line.startswith("| ")]
    return next(dict(zip(lines[0], cells, strict=True)) for cells in lines if cells[0] == label)


def dashboard(repo):
    (issue,) = [issue for issue in repo.issues if issue.title == "Dependency dashboard"]
    return issue


def host(github, index, *names, repo="acme/torchlet", **options):
    """A repository that pins packages at 1.0 that have a 1.1. Alice may write to it."""
    for name in names:
        index.add(name, "1.0", "1.1")
    created = github.create_repo(repo, dict.fromkeys(names, "1.0"), **options)
    created.grant("alice", "write")
    created.webhooks = False  # so that no other listener spends time on the PRs
    github.outbox.clear()
    return created


def ask(bot, thread, text):
    """Delivers the comment, and none of the webhooks that follow from it."""
    thread.repo.webhooks = True
    comment = thread.comment("alice", text)
    thread.repo.webhooks = False
    bot.settle()
    (reply,) = bot.replies_to(thread, comment)
    return reply
