"""The ways a request can end badly. Each message is Markdown, fit to show to whoever asked."""


class RelbotError(Exception):
    """A failure whose message names its cause."""


class Invalid(RelbotError):
    """A mistake in the command or the configuration."""


class Refused(RelbotError):
    """A request that was understood and not done."""


class Failed(RelbotError):
    """Git, GitHub or a source said no, and asking again will not help."""


class Outage(Failed):
    """Git, GitHub or a source cannot be reached for now. The service tries the job again later."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class LostRace(Outage):
    """A ref moved just before a job wrote to it, so the job starts again."""


class NoSuchPackage(Failed):
    """An index answered, and does not have the package."""


class Rejected(Failed):
    """GitHub answered a request with a 4xx status other than a rate limit."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class Moved(Refused):
    """A conditional write lost a race: the ref is no longer where it was seen."""


class Withheld(Exception):
    """A write that `paused` or `dry_run` forbids. Not a RelbotError, so only the dispatcher stops it."""

    def __init__(self, action: str, is_paused: bool) -> None:
        super().__init__(action)
        self.is_paused = is_paused
