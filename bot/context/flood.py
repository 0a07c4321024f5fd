"""Limits how much of GitHub's rate limit people without triage access can make the bot spend."""

from collections import deque
from datetime import datetime, timedelta
from threading import Lock
from typing import NamedTuple

REPLIES_PER_PERSON = 5
REPLIES_PER_REPOSITORY = 30
WINDOW = timedelta(hours=1)
RECHECK_ROLE_AFTER = timedelta(minutes=10)


class _Reply(NamedTuple):
    at: datetime
    repo: str
    login: str
    job_id: str


class FloodGuard:
    """Limits the replies to strangers. It counts within one process, over the last hour."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._replies: deque[_Reply] = deque()
        self._silenced: dict[tuple[str, str], datetime] = {}

    def is_silenced(self, repo: str, login: str, now: datetime) -> bool:
        """Whether a comment can be dropped without even looking up its author's role."""
        with self._lock:
            self._silenced = {who: at for who, at in self._silenced.items() if now - at < RECHECK_ROLE_AFTER}
            return (repo, login.lower()) in self._silenced

    def admit(self, repo: str, login: str, job_id: str, now: datetime) -> bool:
        """Count a reply to a stranger, or silence them if there have been too many."""
        with self._lock:
            while self._replies and now - self._replies[0].at >= WINDOW:
                self._replies.popleft()
            if any(reply.job_id == job_id for reply in self._replies):
                return True  # tried again after an outage
            here = [reply.login for reply in self._replies if reply.repo == repo]
            if len(here) >= REPLIES_PER_REPOSITORY or here.count(login.lower()) >= REPLIES_PER_PERSON:
                self._silenced[repo, login.lower()] = now
                return False
            self._replies.append(_Reply(now, repo, login.lower(), job_id))
            return True
