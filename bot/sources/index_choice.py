"""Picks, among the indexes that a file names, those that have the very package that it pins."""

from collections.abc import Callable
from dataclasses import replace

from bot.config.sources import IndexChoice
from bot.core.errors import Failed, NoSuchPackage
from bot.core.markdown import code
from bot.sources.base import Release
from bot.versions.scheme import Scheme


class HiddenPackage(NoSuchPackage):
    """An index would not say whether it has the package."""


def chosen_indexes(
    choice: IndexChoice, ask: Callable[[str | None], list[Release]], scheme: Scheme
) -> list[str | None]:
    """The first index that has the pinned version, and any other that has the same files for it.

    If none has that version, it is the first that has the name. An index that fails is never passed over,
    since the next may hold a stranger's package of the same name.
    """
    listings: dict[str | None, list[Release]] = {}
    absences: list[NoSuchPackage] = []
    for url in choice.urls:
        try:
            listings[url] = ask(url)
        except NoSuchPackage as absent:
            absences.append(absent)
    files = {
        url: {digest for release in pinned for digest in release.hashes}
        for url, releases in listings.items()
        if (pinned := [each for each in releases if scheme.satisfies(each.version, choice.pinned)])
    }
    if files:
        first = next(iter(files))
        return [url for url in files if url == first or files[url] & files[first]]
    if choice.fallbacks:
        wider = replace(choice, urls=(*choice.urls, *choice.fallbacks), fallbacks=())
        return chosen_indexes(wider, ask, scheme)
    if choice.doubt and (choice.is_exact or not listings):
        advice = "Set the `index` of its source."
        lacking = code(choice.pinned) if listings else "this package"
        raise Failed(f"No index that I can ask has {lacking}. {choice.doubt} {advice}")
    hidden = [absent for absent in absences if isinstance(absent, HiddenPackage)]
    if hidden or not listings:
        raise (hidden or absences)[0]
    return list(listings)[:1]
