"""The starting point of stories about releases."""


def release_2_1(repo):
    """Cuts release/2.1 and tags 2.1.0, so that 2.1.1 is next."""
    repo.create_branch("release/2.1", repo.commit({"a.py": "a\n"}))
    repo.tag("v2.1.0")
    repo.create_milestone("2.1.1")
    repo.github.outbox.clear()
    return repo
