"""What causes a check between its scheduled times."""

from bot.core.frozen import frozen


@frozen
class UpstreamLanding:
    """A PR that landed in a source, as `commit`."""

    repo: str
    number: int
    url: str | None
    commit: str
