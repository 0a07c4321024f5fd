"""The program that runs users' regular expressions, in a process that the system holds to limits.

It reads requests from standard input until that ends. `patterns.py` is the other side.
"""

import marshal
import resource
import signal
import sys
import time
from contextlib import suppress
from itertools import islice
from typing import Any


def _answer(pattern: str, flags: int, text: str | None, group: int | str, most: int) -> Any:
    import regex

    try:
        compiled = regex.compile(pattern, flags, cache_pattern=False)
    except (regex.error, RecursionError, OverflowError, ValueError, KeyError) as error:
        return str(error)
    if text is None:
        return list(compiled.groupindex)
    places = (found.span(group) for found in compiled.finditer(text) if group == 0 or found[group])
    return list(islice(places, most))


def _limit_memory(size: int | None) -> None:
    most = resource.getrlimit(resource.RLIMIT_AS)[1]
    with suppress(ValueError, OSError):  # the system allows less already, or has no such limit
        resource.setrlimit(resource.RLIMIT_AS, (size or most, most))


def _serve() -> None:
    import regex  # noqa: F401 (loaded before any clock starts)

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGPROF])
    while True:
        _limit_memory(None)
        seconds, memory, *question = marshal.load(sys.stdin.buffer)
        _limit_memory(memory)
        started = time.process_time()
        signal.setitimer(signal.ITIMER_PROF, seconds)  # its signal ends the process
        answer = _answer(*question)
        signal.setitimer(signal.ITIMER_PROF, 0)
        del question
        marshal.dump((answer, time.process_time() - started), sys.stdout.buffer)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    sys.path += sys.argv[1:]
    _serve()
