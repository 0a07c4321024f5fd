import os
from datetime import timedelta

from bot.dependencies.history_cache import HistoryCache, prune_history
from bot.dependencies.rules.rollbacks import Transition
from bot.versions.values import Value

HISTORY = [Transition("a" * 40, "Bump nccl", "cu12", Value(version="1.0"), Value(version="2.0"))]


def test_only_history_that_is_still_updated_is_kept(tmp_path):
    old, current = (HistoryCache(tmp_path, ["acme/torchlet", pins]) for pins in ("old.txt", "new.txt"))
    old.save("tip", HISTORY)
    os.utime(next((tmp_path / "history").iterdir()), (0, 0))
    current.save("tip", HISTORY)

    prune_history(tmp_path, timedelta(days=1))

    assert (old.load(), current.load()) == ((None, []), ("tip", HISTORY))
