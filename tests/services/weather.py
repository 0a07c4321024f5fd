"""A GitHub that is having a bad day."""

import random
import threading
import time
from collections import Counter

from tests.standin import faults

_SILENCE = faults.timeout(20)  # longer than the API client waits
# A fault's name, the answer, and one in how many requests get it.
_BEFORE = [("502", faults.BAD_GATEWAY, 60), ("timeout", _SILENCE, 1000)]
_AFTER_A_WRITE = [
    ("502 after a write", faults.BAD_GATEWAY, 40),
    ("hang-up after a write", faults.DROPPED, 40),
    ("timeout after a write", _SILENCE, 150),
]
_LIMITS = {"primary limit": faults.primary_rate_limit, "secondary limit": faults.secondary_rate_limit}
_LIMIT_SECONDS = 3
KINDS = {*(name for name, _, _ in _BEFORE + _AFTER_A_WRITE), *_LIMITS}


class Weather:
    """The seed fixes which requests fail, by their order of arrival. `struck` counts the faults by kind."""

    def __init__(self, github, seed):
        self.struck = Counter()
        self._lock = threading.Lock()
        self._dice = {"before": random.Random(seed), "after": random.Random(seed + 1)}
        self._limit = None
        self._limit_ends = None
        github.before("^[A-Z]+ /repos/", self._limited, times=None)
        github.before("", lambda _: self._roll("before", _BEFORE), times=None)
        github.after("", lambda call: call.wrote and self._roll("after", _AFTER_A_WRITE), times=None)

    def limit(self, kind):
        """Refuses the next API request, and all for a few seconds from then."""
        with self._lock:
            self._limit, self._limit_ends = kind, None

    def _limited(self, call):
        with self._lock:
            if not self._limit:
                return None
            self._limit_ends = self._limit_ends or time.monotonic() + _LIMIT_SECONDS
            if (left := self._limit_ends - time.monotonic()) <= 0:
                return None
            self.struck[self._limit] += 1
            answer = _LIMITS[self._limit](int(left) + 1)
            return answer(call) if callable(answer) else answer

    def _roll(self, dice, table):
        with self._lock:
            for name, answer, one_in in table:
                if self._dice[dice].randrange(one_in) == 0:
                    self.struck[name] += 1
                    return answer
        return None
