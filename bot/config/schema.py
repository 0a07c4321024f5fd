"""The configuration's top level."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from bot.config import cron
from bot.config.advisories import Advisories
from bot.config.base import (
    BranchName,
    DependencyName,
    KeyMistake,
    Label,
    Name,
    OneOrMany,
    RepoName,
    shaped,
    unknown_key,
)
from bot.config.bisect import BisectConfig
from bot.config.ci import CiConfig
from bot.config.commit import CommitConfig
from bot.config.dependencies import CiflowName, Dependency
from bot.config.merge import MergeConfig
from bot.config.names import LazyDependencies, matching_names
from bot.config.release import ReleaseConfig
from bot.config.section import Section, ValidationContext
from bot.config.selection import Defaults, Ignore, Pattern, is_plain_name, selects
from bot.core.commands import DEFAULT_ROLES
from bot.core.errors import Invalid
from bot.core.markdown import code, codes, suggestion
from bot.core.model import Role
from bot.core.schemas import After, Before, Limits, Parsed

CIFLOW = "ciflow/"


def _role(given: Any) -> Role:
    roles = {str(role): role for role in Role if role > Role.NONE}
    if str(given).lower() not in roles:
        raise ValueError(f"expected {codes(roles, 'or')}")
    return roles[given.lower()]


def _switch(given: Any) -> Any:
    """Reads a switch as a list of repositories. `true` is every repository, written `*` from here on."""
    if isinstance(given, list):
        return given
    switches = dict.fromkeys(["true", "yes", "on"], ("*",)) | dict.fromkeys(["false", "no", "off"], ())
    return switches.get(str(given).lower(), (given,))


Switch = Annotated[
    tuple[Annotated[str, shaped(r"\*|[\w.-]+/[\w.-]+", "true, false or a list of OWNER/NAME")], ...],
    Before(_switch),
]


class Labels(Section):
    bump: OneOrMany[Label] = ()
    revert: OneOrMany[Label] = ()
    reverted: OneOrMany[Label] = ()
    paths: dict[str, OneOrMany[Label]] = {}


class Ciflow(Section):
    allowed: OneOrMany[CiflowName] | None = None
    push_tags: bool = True


class RevertSettings(Section):
    classes: OneOrMany[Name] = ("nosignal", "ignoredsignal", "landrace", "ghfirst", "weird")


def _words(given: object) -> object:
    if isinstance(given, str):
        raise ValueError("expected a list of commands, each a list of words: `[[python, generate.py]]`")
    return given


Words = Annotated[tuple[str, ...], Limits(min_length=1), Before(_words)]


class RunSettings(Section):
    sandbox: tuple[str, ...] | None = None
    commands: dict[DependencyName, tuple[Words, ...]] = {}
    timeout_seconds: Annotated[float, Limits(gt=0)] = 600


Mention = Annotated[str, After(lambda name: name.removeprefix("@")), shaped(r"\w[\w-]*(\[bot\])?", "a login")]


class Config(Section):
    mention: Annotated[OneOrMany[Mention], Limits(min_length=1)] = ("bot",)
    repositories: OneOrMany[RepoName] = ()
    schedule: Annotated[str, After(cron.tidied)] | None = None
    labels: Labels = Labels()
    ciflow: Ciflow = Ciflow()
    permissions: dict[str, Annotated[Role, Parsed(_role)]] = {}
    discover: bool = False
    stale_locks: Literal["refuse", "warn"] = "refuse"
    dependencies: Mapping[DependencyName, Dependency] = {}
    defaults: OneOrMany[Defaults] = ()
    ignore: Ignore = Ignore()
    groups: dict[Name, Annotated[OneOrMany[Pattern], Limits(min_length=1)]] = {}
    max_open_prs: Annotated[int, Limits(ge=0)] = 10
    dashboard: bool = True
    commit: CommitConfig = CommitConfig()
    revert: RevertSettings = RevertSettings()
    release: ReleaseConfig = ReleaseConfig()
    advisories: Advisories = None
    stable_branch: BranchName | None = None
    ci: CiConfig = CiConfig()
    bisect: BisectConfig = BisectConfig()
    merge: MergeConfig = MergeConfig()
    run: RunSettings = RunSettings()
    dry_run: Switch = ()
    paused: Switch = ()

    def checked(self, context: ValidationContext) -> Self:
        """Checks that names are known and distinct."""
        for action in self.permissions.keys() - DEFAULT_ROLES.keys():
            raise KeyMistake(("permissions", action), unknown_key(action, DEFAULT_ROLES))
        taken: set[str] = set()
        for section in ("dependencies", "groups"):
            for name in getattr(self, section):
                if name.lower() in taken:
                    raise KeyMistake((section, name), "that name is taken, if letter case is ignored")
                taken.add(name.lower())
        grouped: set[str] = set()
        for group, members in self.groups.items():
            for index, name in enumerate(members):
                if not is_plain_name(name):
                    continue
                if self.dependencies and not self.discover and name not in self.dependencies:
                    hint = suggestion(name, self.dependencies)
                    raise KeyMistake(("groups", group, index), f"{code(name)} is no dependency.{hint}")
                if name in grouped:
                    raise KeyMistake(("groups", group, index), f"{code(name)} is in a group already")
                grouped.add(name)
        return self

    def repository(self, name: str) -> str | None:
        """A configured repository, as it is spelt here."""
        return next((known for known in self.repositories if known.lower() == name.lower()), None)

    @property
    def declared(self) -> Mapping[str, Dependency]:
        """The dependencies as the file has them. Unlike `dependencies`, this never scans a tree."""
        every = self.dependencies
        return every.declared if isinstance(every, LazyDependencies) else every

    def known_name(self, typed: str) -> str | None:
        """A dependency as it is spelt here, if there is one. Raises Invalid if the name fits several."""
        names = matching_names(typed, self.dependencies)
        if len(names) > 1:
            raise Invalid(f"{code(typed)} could be {codes(names, 'or')}. Name one of them.")
        return names[0] if names else None

    def dependency_name(self, typed: str) -> str:
        """A dependency, as it is spelt here."""
        if name := self.known_name(typed):
            return name
        if selects(self.ignore.names, typed, Dependency.model_construct()):
            raise Invalid(f"There is no dependency {code(typed)}: `ignore` leaves it out.")
        if not self.dependencies and self.discover:
            raise Invalid(f"There is no dependency {code(typed)}: I found none. `relbot init` writes a file.")
        if not self.dependencies:
            raise Invalid(f"There is no dependency {code(typed)}: none is configured. Try `relbot init`.")
        known = list(self.dependencies)
        listed = f" There are {codes(known)}." if len(known) <= 20 else " `status` lists them."
        raise Invalid(f"There is no dependency {code(typed)}.{suggestion(typed, known) or listed}")

    def role_for(self, action: str) -> Role:
        return self.permissions.get(action, DEFAULT_ROLES[action])

    def is_paused(self, repo: str) -> bool:
        return _covers(self.paused, repo)

    def is_dry_run(self, repo: str) -> bool:
        return _covers(self.dry_run, repo)

    @property
    def named_labels(self) -> list[str]:
        """Every label that `labels`, `merge` and `dependencies` put on a PR."""
        labels = [*self.labels.bump, *self.labels.revert, *self.labels.reverted, *self.merge.labels]
        labels += [label for group in self.labels.paths.values() for label in group]
        for dependency in (*self.declared.values(), *self.defaults):
            labels += [*dependency.labels, *(CIFLOW + name for name in dependency.ciflow)]
        return list(dict.fromkeys(labels))

    @property
    def allowed_ciflow_labels(self) -> list[str]:
        """The ciflow labels that may start CI. With no allow-list, those that this configuration names."""
        if self.ciflow.allowed is not None:
            return [CIFLOW + name for name in self.ciflow.allowed]
        return [label for label in self.named_labels if label.startswith(CIFLOW)]

    @property
    def address(self) -> str:
        """How the bot tells people to address it: by its first mention."""
        return f"@{self.mention[0]}"

    def overlaid_with(self, own: "Config") -> "Config":
        """Lays a repository's configuration over this one.

        A repository's top-level keys replace the operator's, but cannot lift `paused` or `dry_run`.
        """
        replaced = {key: getattr(own, key) for key in own.model_fields_set}
        if own.advisories:
            replaced["advisories"] = own.advisories.run_by(self.advisories)
        switches = {"paused": self.paused + own.paused, "dry_run": self.dry_run + own.dry_run}
        return self.model_copy(update=replaced | switches)

    def with_pins_of(self, branch: "Config") -> "Config":
        """This policy, with the pins and variants that a release branch's own file declares."""
        moved = {
            name: self.dependencies[name].model_copy(update={"pins": own.pins, "variants": own.variants})
            for name, own in branch.dependencies.items()
            if name in self.dependencies
        }
        return self.model_copy(update={"dependencies": {**self.dependencies, **moved}})


def _covers(switch: tuple[str, ...], repo: str) -> bool:
    return any(name.lower() in ("*", repo.lower()) for name in switch)
