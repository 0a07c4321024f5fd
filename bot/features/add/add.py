"""Adds a Python package to files, in one PR: every file takes it, or none."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from posixpath import dirname

from packaging.utils import canonicalize_name

from bot.config import Dependency, SourceConfig
from bot.context import Context
from bot.core.branch_names import BranchKind
from bot.core.errors import NoSuchPackage, Refused
from bot.core.frozen import frozen
from bot.core.markdown import code, paragraphs, suggestion
from bot.core.model import Outcome, Status
from bot.dependencies.availability import nearest, usable
from bot.dependencies.holds import active_holds
from bot.dependencies.installable import NOT_YET_PINNED
from bot.dependencies.messages import availability as available
from bot.dependencies.pinned import Pinned, read_pins
from bot.dependencies.rules.policy import VersionPolicy
from bot.features.add import messages as say
from bot.features.add.formats import Added, add_requirement
from bot.git import TreeEntry
from bot.git.objects import SYMLINK
from bot.pins import MAX_FILE_BYTES
from bot.pulls import propose
from bot.pulls.messages.propose import attribution
from bot.sources.base import Release, Source
from bot.versions.schemes import PEP440
from bot.versions.values import Value

_Files = dict[str, tuple[TreeEntry, bytes]]


@frozen
class Addition:
    """A request to add a package to files.

    `extras` is `[a,b]` or empty. With no `specifier`, the newest release is pinned.
    """

    package: str
    extras: str
    specifier: str | None
    paths: Sequence[str]
    after: str | None
    reason: str | None

    @property
    def exact(self) -> str | None:
        """The one version that the specifier allows, if it names one."""
        text = self.specifier or ""
        return text[2:] if text.startswith("==") and "," not in text and "*" not in text else None


def propose_addition(ctx: Context, addition: Addition) -> Outcome:
    base = ctx.current_branch
    files = _read(ctx, base, addition.paths)
    policy, config = _configured(ctx, addition.package)
    pinned = _as_if_pinned(ctx, base, addition, files, config)
    installed = pinned.dependency.source or config
    source = ctx.sources.get(installed)
    try:
        release = _release(addition, source, policy, pinned)
    except NoSuchPackage as absent:
        raise Refused(str(absent)) from None
    is_range = addition.specifier is not None and addition.exact is None
    specifier = str(addition.specifier) if is_range else f"=={release.version}"
    requirement = addition.package + addition.extras + specifier
    results = _add_to_all(addition, files, specifier, () if is_range else release.hashes)
    for limited in (entry for added in results.values() for entry in added.limited):
        release = _release(replace(addition, specifier=limited.specifier), source, policy, pinned)
    entries = {
        path: TreeEntry(files[path][0].mode, ctx.git.write_blob(added.data))
        for path, added in results.items()
        if not added.already
    }
    if not entries:
        return Outcome(Status.UNCHANGED, say.already_there(requirement, results))

    title = say.title(requirement, list(entries), base if base != ctx.default_branch else None)
    message = say.commit_message(title, list(entries), ctx.request.actor, addition.reason)
    asked = attribution(ctx.request, addition.reason)
    proposal = propose.Proposal(
        commit=propose.commit_on(ctx, base, ctx.git.edit_tree(ctx.tip(base), entries), message),
        title=title,
        body=lambda: say.description(
            asked, requirement, results, available.has(addition.package, release.version)
        ),
        labels=ctx.config.labels.bump,
        notes=[
            *(warning for added in results.values() for warning in added.warnings),
            *dict.fromkeys(each.doubt for each in installed.indexes if each.doubt),
        ],
    )
    bot_branch = propose.find_bot_branch(ctx, BranchKind.ADD, canonicalize_name(addition.package), base)
    return propose.propose(ctx, bot_branch, proposal)


def _read(ctx: Context, base: str, paths: Sequence[str]) -> _Files:
    entries = ctx.git.entries(ctx.tip(base), paths)
    for path in paths:
        if path not in entries:
            close = suggestion(path, ctx.git.entries(ctx.tip(base), [dirname(path)]))
            raise Refused(f"There is no file {code(path)} on {code(base)}.{close}")
        if entries[path].kind != "blob" or entries[path].mode == SYMLINK:
            what = "a symlink" if entries[path].mode == SYMLINK else "a submodule"
            raise Refused(f"{code(path)} is {what}. Name a regular file.")
    blobs = ctx.git.blobs((entries[path].oid for path in paths), largest=MAX_FILE_BYTES)
    for path in paths:
        if entries[path].oid not in blobs:
            raise Refused(f"{code(path)} is over {MAX_FILE_BYTES >> 20} MB, too large to edit.")
    return {path: (entries[path], blobs[entries[path].oid]) for path in paths}


def _configured(ctx: Context, package: str) -> tuple[VersionPolicy, SourceConfig]:
    """Finds a package's dependency, if it has one, and its source.

    A package that is already a dependency keeps its index, its holds and its `allowed`.
    """
    for name, dependency in ctx.config.dependencies.items():
        requires = (config for variant in dependency.all_variants.values() for config in variant.requires)
        for config in (dependency.source, *requires):
            if config and config.is_named("requirement", package):
                return VersionPolicy.of(name, dependency, active_holds(ctx)), config
    return VersionPolicy(package, None, ()), SourceConfig(pypi=package)


def _as_if_pinned(ctx: Context, base: str, addition: Addition, files: _Files, config: SourceConfig) -> Pinned:
    """The package as if the files pinned it already, which ties it to their indexes and their Pythons."""
    drafts = {}
    for path, (entry, data) in files.items():
        with suppress(Refused):  # it lists the package already, or the real edit will say what is wrong
            added = add_requirement(
                path,
                data,
                addition.package,
                f"=={NOT_YET_PINNED}",
                after=addition.after,
                hashes=[f"sha256:{'0' * 64}"],
            )
            drafts[path] = TreeEntry(entry.mode, ctx.git.write_blob(added.data))
    pins = [{"requirement": path, "package": addition.package} for path in files]
    dependency = Dependency.model_validate({"pins": pins}).model_copy(update={"source": config})
    tree = ctx.git.edit_tree(ctx.tip(base), drafts)
    return read_pins(ctx, tree, {addition.package: dependency})[addition.package]


def _release(addition: Addition, source: Source, policy: VersionPolicy, pinned: Pinned) -> Release:
    """The release to pin; for a range, the newest within it."""
    if addition.exact:
        release = source.find(addition.exact)
        if release is None:
            raise Refused(available.lacks(source.name, addition.exact, nearest(source, addition.exact)))
        if release.yanked is not None:
            raise Refused(available.yanked(source.name, release.version, release.yanked, source.withdrawn))
        fitting = [release]
    else:
        fitting = [
            each for each in usable(source) if PEP440.satisfies(each.version, addition.specifier or "")
        ]
        # `==2.1` stands for `2.1+cpu` too
        fitting = [each for each in fitting if "+" not in each.version] or fitting
    if not fitting:
        raise Refused(
            say.no_release(source.name, addition.specifier, [each.version for each in usable(source)])
        )
    reasons = []
    for release in reversed(fitting):
        value = Value(release.version)
        restriction = policy.restriction(value)
        reason = available.restricted(restriction) if restriction else None
        if (reason := reason or pinned.uninstallable(pinned.unfrozen, value)) is None:
            return release
        reasons.append(reason.rstrip("."))
    raise Refused(f"{code(source.name)} {code(fitting[-1].version)} is {reasons[0]}.")


def _add_to_all(addition: Addition, files: _Files, specifier: str, hashes: Sequence[str]) -> dict[str, Added]:
    results, refusals = {}, []
    for path, (_, data) in files.items():
        try:
            results[path] = add_requirement(
                path,
                data,
                addition.package + addition.extras,
                specifier,
                after=addition.after,
                reason=addition.reason,
                hashes=hashes,
            )
        except Refused as refusal:
            refusals.append(str(refusal))
    if refusals:
        raise Refused(paragraphs(*refusals, "I changed none of the files." if len(files) > 1 else None))
    return results
