def release(upstream, *tags, **options):
    """Makes one commit that has all these tags."""
    sha = upstream.commit({"version": tags[0]}, tags[0], **options)
    for tag in tags:
        upstream.tag(tag, sha)
    return sha


def bumped(clone, terminal, *words, path="pin"):
    """Bumps `lib`. Returns the file's new text, which is None if there was no bump, and the answer."""
    answer = terminal("bump", "lib", *words)
    return clone.read(path, "relbot/bump-lib") if answer["changes"] else None, answer
