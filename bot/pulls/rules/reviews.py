"""Which reviews of a PR still stand."""

from collections.abc import Iterable

from bot.forge.records import Review


def standing_reviews(reviews: Iterable[Review]) -> list[Review]:
    """Each person's last verdict, unless it was dismissed. A comment changes nothing; Apps have no say."""
    verdicts = (each for each in reviews if each.state not in ("COMMENTED", "PENDING") and not each.by_bot)
    latest = {review.author.lower(): review for review in verdicts}
    return [review for review in latest.values() if review.state != "DISMISSED"]
