"""What is bisected: the releases or commits between two ends, and the tree that pins each of them."""

from collections.abc import Sequence
from dataclasses import replace

from bot.context import Context
from bot.core.errors import Invalid, Refused
from bot.core.markdown import code, suggestion
from bot.dependencies import scopes, vetting
from bot.dependencies.edit_pins import edit_pins
from bot.dependencies.final_tree import final_tree
from bot.dependencies.pinned import Pinned, read_pins
from bot.dependencies.resolve import resolve, variants_for
from bot.dependencies.rules.moves import BumpRequest, Move
from bot.dependencies.searched import recall_name
from bot.dependencies.spelling import source_at
from bot.dependencies.tag_series import narrowed, series_for
from bot.features.bisect.rules.search import Point, Span
from bot.git import Repository
from bot.pins import Pin
from bot.sources.base import Source
from bot.sources.git import GitSource
from bot.versions.values import Value


class Subject:
    """The dependencies of one fixed commit of a branch."""

    def __init__(self, ctx: Context, branch: str, base: str) -> None:
        self.ctx = ctx
        self.branch = branch
        self.base = base
        self._read: dict[str, Pinned] = {}

    def pinned(self, name: str) -> Pinned:
        if name not in self._read:
            recall_name(self.ctx, self.branch, name)
            dependency = self.ctx.config_on(self.branch).dependencies.get(name)
            if dependency is None:
                raise Invalid(f"I find no pin of {code(name)} on {code(self.branch)}.")
            self._read[name] = series_for(read_pins(self.ctx, self.base, {name: dependency})[name], None)
        return self._read[name]

    def source(self, name: str) -> Source:
        pinned = self.pinned(name)
        if pinned.dependency.source is None:
            raise Refused(f"{code(name)} has no `source`, so I cannot list what lies between two versions.")
        return pinned.upstream or source_at(self.ctx, pinned, pinned.dependency.source)

    def upstream(self, span: Span) -> tuple[GitSource, Repository]:
        """The source of a dependency that comes from git, and a copy that holds the whole span."""
        source = self.pinned(span.name).upstream
        assert source
        ends = (self.value(span, at).sha for at in (span.good, span.bad))
        return source, source.upstream.repository(filter(None, ends))

    def span(self, name: str, good: str, bad: str, *, commits: bool, variants: Sequence[str] = ()) -> Span:
        """Resolves the ends as they were typed. An end that is no release calls for a search of commits."""
        pinned, source = self.pinned(name), self.source(name)
        moving = variants or scopes.meant(pinned, variants_for(pinned, ()), BumpRequest(name, bad))[0]
        pinned.require_sound(moving)
        ends = [self._end(pinned, source, typed) for typed in (good, bad)]
        follows_branch = bool(pinned.upstream and pinned.upstream.branch)
        if not (commits or follows_branch or any(end.past_tag or not end.version for end in ends)):
            span = Span(name, tuple(moving), str(ends[0].version), str(ends[1].version), by_commit=False)
            is_forward = source.scheme.is_lower(span.good, span.bad)
        elif pinned.upstream and (holding := self.holding_commits(name, moving)):
            span = Span(name, holding, str(ends[0].sha), str(ends[1].sha), by_commit=True)
            is_forward = not pinned.upstream.is_ancestor(span.bad, span.good)
        else:
            why = "none of its pins can hold one" if pinned.upstream else "its source is no git repository"
            raise Refused(f"I cannot search the commits of {code(name)}: {why}.")
        if not is_forward:
            raise Invalid(f"The good end, {code(good)}, must be older than the bad end, {code(bad)}.")
        return span

    def _end(self, pinned: Pinned, source: Source, typed: str) -> Value:
        value = resolve(self.ctx, pinned, BumpRequest(pinned.name, typed))
        if value.sha or (value.version and source.find(value.version)):
            return value
        if pinned.upstream and pinned.upstream.named(typed):
            return resolve(self.ctx, pinned, BumpRequest(pinned.name, ref=typed))
        hint = suggestion(typed, (release.version for release in source.releases()))
        raise Refused(f"{code(source.name)} has no release {code(typed)}.{hint}")

    def holding_commits(self, name: str, variants: Sequence[str]) -> tuple[str, ...]:
        """Those of the variants that have a pin which can hold any commit."""
        pinned = self.pinned(name)
        able = {place.variant for place in pinned.places if pinned.upstream and _holds_commits(place.pin)}
        return tuple(variant for variant in variants if variant in able)

    def listed(self, span: Span) -> list[str]:
        """The span's versions or commits, oldest first, with both ends."""
        return self.ctx.once(span, lambda: self._commits(span) if span.by_commit else self._releases(span))

    def _releases(self, span: Span) -> list[str]:
        if self.pinned(span.name).opaque:
            return [span.good, span.bad]
        source = self.source(span.name)
        scheme = source.scheme
        with_prereleases = scheme.is_prerelease(span.good) or scheme.is_prerelease(span.bad)
        between = [
            release.version
            for release in source.candidates(span.good)
            if scheme.is_lower(span.good, release.version) and scheme.is_lower(release.version, span.bad)
            if release.yanked is None and (with_prereleases or not release.prerelease)
            if not source.is_floating(release)
        ]
        return [span.good, *between, span.bad]

    def _commits(self, span: Span) -> list[str]:
        """Where the good end is no first parent of the bad one, the commit at which they part is listed."""
        _, repository = self.upstream(span)
        rows = repository.git("rev-list", "--first-parent", "--parents", f"{span.good}..{span.bad}").rows[
            ::-1
        ]
        return list(dict.fromkeys([span.good, *rows[0][1:2], *(row[0] for row in rows)]))

    def value(self, span: Span, at: str) -> Value:
        request = BumpRequest(span.name, ref=at) if span.by_commit else BumpRequest(span.name, at)
        return resolve(self.ctx, self.pinned(span.name), request)

    def tree(self, spans: Sequence[Span], point: Point) -> str:
        """The base with the pins at a point. Raises Refused where they cannot be moved there."""
        moves, read = [], {}
        for index, span in enumerate(spans):
            at = point.at if index == point.span else span.bad if index < point.span else span.good
            pinned, target = self.pinned(span.name), self.value(span, at)
            own = [Move(span.name, variant, target, every=True, chosen=True) for variant in span.variants]
            if span.by_commit:  # a tag cannot name a commit, so such pins stay
                pinned = narrowed(pinned, lambda pin, _: "tag" not in pin.placeholders)
            elif at not in (span.good, span.bad):
                vetting.require_existing(self.ctx, self.branch, pinned, own)
            moves += own
            read[span.name] = pinned
        edits = edit_pins(self.ctx, self.ctx.git.commit(self.base).tree, read, moves)
        made = [step.move for step in edits.steps]
        moved = {move.name: read[move.name] for move in made}
        return final_tree(self.ctx, self.branch, edits.tree, moved, made).tree if made else edits.tree

    def first_release_with(self, span: Span, sha: str) -> str | None:
        """The lowest release that contains a commit. None for a branch source, which takes no releases."""
        source, repository = self.upstream(span)
        tags = set(repository.git("for-each-ref", "--format=%(refname:strip=2)", "--contains", sha).lines)
        releases = () if source.branch else source.releases()
        return next(
            (each.version for each in releases if each.tag in tags and not source.is_floating(each)), None
        )

    def within(self, span: Span, good: str, bad: str) -> Span | None:
        """The search of commits that could follow one of releases, if there is more than one commit."""
        if span.by_commit or not self.holding_commits(span.name, span.variants):
            return None
        ends = (str(self.value(span, at).sha) for at in (good, bad))
        inner = replace(span, good=next(ends), bad=next(ends), by_commit=True)
        source, _ = self.upstream(inner)
        return None if source.is_ancestor(inner.bad, inner.good) or len(self.listed(inner)) < 3 else inner


def _holds_commits(pin: Pin) -> bool:
    return "tag" not in pin.placeholders and not pin.placeholders.isdisjoint({"sha", "short_sha"})
