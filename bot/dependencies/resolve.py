"""From what a person typed to the exact version, tag and commit for each variant."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from bot import pins
from bot.context import Project
from bot.core.errors import Invalid, NoSuchPackage, Refused
from bot.core.markdown import code, codes, plain, suggestion
from bot.core.regexes import lazy_regex
from bot.dependencies.availability import find_release
from bot.dependencies.messages import availability as say
from bot.dependencies.pinned import Pinned
from bot.dependencies.rules.moves import BumpRequest
from bot.dependencies.spelling import source_at
from bot.dependencies.tag_series import series_for
from bot.sources.base import Release
from bot.sources.git import GitSource, is_sha
from bot.versions.values import Value, without_v

_FULL_SHA = lazy_regex(r"[0-9a-fA-F]{40}|[0-9a-fA-F]{64}")
_VALUE = lazy_regex(r"\w[\w.+!~:/@=*-]{0,255}", re.ASCII)


def variants_for(pinned: Pinned, typed: Sequence[str]) -> list[str]:
    """The variants named; or, with none, all that are not frozen."""
    known = pinned.dependency.all_variants
    by_lower = {name.lower(): name for name in known}
    for name in typed:
        if name.lower() not in by_lower:
            hint = suggestion(name, known) or f" It has {codes(known)}."
            raise Invalid(f"{code(pinned.name)} has no variant {code(name)}.{hint}")
    wanted = list(dict.fromkeys(by_lower[name.lower()] for name in typed)) or pinned.unfrozen or list(known)
    for name in wanted:
        if reason := known[name].frozen:
            raise Refused(f"{code(pinned.title(name))} is frozen: {plain(reason).rstrip('.')}.")
    return wanted


def resolve(project: Project, pinned: Pinned, bump_request: BumpRequest) -> Value:
    """Resolves what was typed to an exact value.

    A version that the source lacks comes back as typed, so that vetting can name every fault.
    """
    for typed in filter(None, (bump_request.version, bump_request.ref)):
        if not _VALUE.fullmatch(typed):
            raise Invalid(f"{code(typed)} is not a version, a tag or a commit. Name exactly one.")
    if project.sources.is_offline and pinned.dependency.source:
        return _unverified(pinned, bump_request.version, bump_request.ref)
    pinned = series_for(pinned, bump_request.version)
    if bump_request.ref:
        return _at_ref(project, pinned, bump_request.version, bump_request.ref)
    return _at_version(project, pinned, str(bump_request.version))


def _at_version(project: Project, pinned: Pinned, typed: str) -> Value:
    if pinned.dependency.source is None:
        return _as_told(pinned, _bare(pinned, typed))
    source = source_at(project, pinned, pinned.dependency.source)
    with suppress(NoSuchPackage):
        if release := find_release(source, typed) or find_release(source, _bare(pinned, typed)):
            release = _as_exact_as_pinned(pinned, release)
            return Value(release.version, release.tag, release.sha)
    if pinned.upstream and (is_sha(typed) or typed == pinned.upstream.branch):
        return _at_ref(project, pinned, None, typed)
    return Value(without_v(typed))


def _bare(pinned: Pinned, typed: str) -> str:
    """What was typed, without any text that a pin's template adds by itself."""
    return min(
        (pins.bare_version(place.pin.template, typed) for place in pinned.places), key=len, default=typed
    )


def _as_exact_as_pinned(pinned: Pinned, release: Release) -> Release:
    """Takes a floating tag for the release that it stands for, unless every pin floats already."""
    upstream = pinned.upstream
    if not (upstream and upstream.is_floating(release)):
        return release
    written = [pinned.written(match) for place in pinned.places for match in place.matches]
    if all(value.version and value.version.count(".") <= release.version.count(".") for value in written):
        return release
    at = upstream.release_at(str(release.sha))
    return at if at and at != release else find_release(upstream, f"{release.version}.*") or release


def _as_told(pinned: Pinned, typed: str) -> Value:
    used = {name for place in pinned.places for name in place.pin.placeholders}
    if _FULL_SHA.fullmatch(typed) or (is_sha(typed) and used - {"*"} == {"short_sha"}):
        return Value(typed if "version" in used else None, typed if "tag" in used else None, typed.lower())
    written = [match.fields.get("version", "0") for place in pinned.places for match in place.matches]
    version = without_v(typed) if all(text[0].isdigit() for text in written) else typed
    return Value(version, typed if "tag" in used else None)


def _is_enough(pinned: Pinned, ref: str) -> bool:
    """Whether a commit can be written as it was typed. A search may find a place for a short one."""
    is_found = all(place.pin.is_discovered and "sha" not in place.pin.placeholders for place in pinned.places)
    return bool(_FULL_SHA.fullmatch(ref) or (is_found and is_sha(ref)))


def _unverified(pinned: Pinned, typed: str | None, ref: str | None) -> Value:
    """Takes what was typed as the source's own word. A tag gets the shape of the one that is pinned."""
    if typed and _FULL_SHA.fullmatch(typed):
        typed, ref = None, ref or typed
    if ref and not _is_enough(pinned, ref):
        raise Invalid(f"With `--offline` I cannot look {code(ref)} up. Give the full SHA.")
    sha, source = ref and ref.lower(), pinned.dependency.source
    if not (typed and source and source.kind.has_commits):
        return Value(typed and without_v(typed), sha=sha)
    version = pinned.version_of_tag(typed) or without_v(typed)
    tags = [value for variant in pinned.unfrozen for value in pinned.values(variant) if value.tag]
    if not tags or version != without_v(typed):
        return Value(version, typed if tags else None, sha)
    prefix, _, suffix = str(tags[-1].tag).partition(tags[-1].version or str(tags[-1].tag))
    if re.search(r"\d", suffix):
        raise Refused(
            f"With `--offline` I cannot know the tag of {code(version)}. "
            f"Give it in full, in the shape of {code(tags[-1].tag)}."
        )
    return Value(version, prefix + version + suffix if tags[-1].version else typed, sha)


def _at_ref(project: Project, pinned: Pinned, version: str | None, ref: str) -> Value:
    named = _at_version(project, pinned, version) if version else Value()
    if pinned.upstream:
        return _upstream_commit(pinned, pinned.upstream, named, ref)
    if not _is_enough(pinned, ref):
        raise Invalid(
            f"{code(pinned.name)} has no git `source` to look {code(ref)} up in. Give the full SHA."
        )
    return replace(named, tag=None, sha=ref.lower())


def _upstream_commit(pinned: Pinned, upstream: GitSource, named: Value, ref: str) -> Value:
    if named.version and not named.sha:
        return named  # no such release
    sha = upstream.commit(ref)
    if sha is None:
        raise Refused(
            f"{say.unreachable(upstream.name, ref)} A commit that only a fork or a PR holds is not pinned."
        )
    if named.sha:
        return named if named.sha == sha else Value(named.version, sha=sha, past_tag=True)
    if release := upstream.release_at(sha):
        return Value(release.version, release.tag, sha)
    return pinned.identified(Value(sha=sha))
