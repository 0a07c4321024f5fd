from tests.features.merge.merging import approved
from tests.services.stories import ask


def _queue_events(pull):
    return [event.name.partition("_")[0] for event in pull.events if event.name.endswith("merge_queue")]


def merge_through_the_queue(bot, repo):
    repo.protect("main", merge_queue=True)
    pull = approved(repo)
    yield
    ask(bot, pull, "@bot merge")
    pull.queue_entry.finish()
    bot.finish()
    assert (pull.merged, pull.labels, len(pull.replies)) == (True, [], 2)
    assert _queue_events(pull) == ["added", "removed"]


def cancel_in_the_queue(bot, repo):
    repo.protect("main", merge_queue=True)
    pull = approved(repo)
    ask(bot, pull, "@bot merge")
    yield
    ask(bot, pull, "@bot merge --cancel")
    assert (pull.merged, pull.labels, _queue_events(pull)) == (False, [], ["added", "removed"])
