"""The table of sources, and the `source` section that it defines."""

import re
from collections.abc import Callable, Mapping
from dataclasses import field, replace
from typing import TYPE_CHECKING, Annotated, Any, Self

from packaging.utils import canonicalize_name

from bot.config.base import KeyMistake, Name, shaped
from bot.config.section import Section, ValidationContext
from bot.core.frozen import frozen
from bot.core.markdown import codes
from bot.pins import Pin
from bot.pins.formats import names
from bot.versions.scheme import Scheme
from bot.versions.schemes import CONDA, LOOSE, PEP440, SEMVER


def is_https(url: str) -> bool:
    return url.startswith("https://")


def is_safe_registry(registry: str) -> bool:
    """Whether it is an https address, or a name that only the user's own settings can give an address."""
    return is_https(registry.removeprefix("sparse+")) or bool(
        re.fullmatch(r"\w[\w-]*(?:/\w[\w.-]*)*", registry)
    )


@frozen
class Key:
    """A key of `source`. It counts as an address, which a repository must give as https, unless it says."""

    shape: Any
    repository_may_set: Callable[[str], bool] = is_https


def _no_address(shape: Any) -> Key:
    return Key(shape, lambda _: True)


@frozen
class SourceKind:
    """A kind of source. Its name in the table is the key that selects it."""

    implementation: str  # MODULE:CLASS, imported on first use, since most commands need no HTTP stack
    scheme: Scheme
    subject: Key  # what the selecting key holds
    options: Mapping[str, Key] = field(default_factory=dict)
    pin_kind: str | None = None  # the pins whose selector is the subject too
    canonical: Callable[[str], str] = str  # the one spelling of a subject
    installation: str | None = None  # MODULE:CLASS of an `Installation`, which reads the repository's files
    has_commits: bool = False
    ignores_spelling: bool = False  # whether `1.0` and `1.0.0` always name one release
    has_requirements: bool = False  # whether its releases limit the versions of other pins
    own_names: bool = False  # whether a namesake from anywhere else is another dependency
    unspoken: str | None = None  # a regex for the part of a subject that people leave out


_URL = Key(Annotated[str, shaped(r"https?://\S+", "an http(s) URL")])
_CHANNEL = Key(
    Annotated[str, shaped(r"https?://\S+|\w[\w./-]*", "a channel's name or URL")], is_safe_registry
)
_TAG = _no_address(str)
_BRANCH = _no_address(
    Annotated[str, shaped(r"(?!.*\.\.)(?![./+@-])[\w./+@-]*(?:\{version\}[\w./+@-]*|\w)", "a branch name")]
)


def _package_kind(name: str, scheme: Scheme, shape: str, option: str, key: Key = _URL) -> SourceKind:
    """The row of an ecosystem whose source, kind of pin and installation all go by its name."""
    return SourceKind(
        f"bot.sources.{name}:{name.title()}Source",
        scheme,
        _no_address(Annotated[str, shaped(shape, "a package's name")]),
        {option: key},
        pin_kind=name,
        installation=f"bot.dependencies.registries.{name}:{name.title()}Installation",
        own_names=True,
    )


KINDS = {
    "git": SourceKind(
        "bot.sources.git:GitSource",
        LOOSE,
        Key(Annotated[str, shaped(r"(?!-|\w+::)\S.*", "a git URL or a path")]),
        {"tag": _TAG, "branch": _BRANCH},
        has_commits=True,
    ),
    "pypi": SourceKind(
        "bot.sources.pypi:PypiSource",
        PEP440,
        _no_address(Name),
        {"index": _URL},
        pin_kind="requirement",
        canonical=canonicalize_name,
        installation="bot.dependencies.python.installation:PythonInstallation",
        ignores_spelling=True,
        has_requirements=True,
    ),
    "image": SourceKind(
        "bot.sources.image:ImageSource",
        LOOSE,
        Key(
            Annotated[str, shaped(r"\w[\w./:-]*", "an image name, with no tag")],
            lambda name: not name.lower().startswith(("localhost", "127.")),  # these get plain http
        ),
        {"tag": _TAG},
        pin_kind="image",
        canonical=lambda name: name.removeprefix("docker.io/").removeprefix("library/"),
    ),
    "npm": replace(_package_kind("npm", SEMVER, names.NPM_PACKAGE, "registry"), has_requirements=True),
    "go": replace(_package_kind("go", SEMVER, names.GO_MODULE, "proxy"), unspoken=r"[/.]v\d+$"),
    "cargo": _package_kind("cargo", SEMVER, names.CRATE, "index"),
    "conda": _package_kind("conda", CONDA, names.CONDA_PACKAGE, "channel", _CHANNEL),
}


@frozen
class IndexChoice:
    """The indexes that one pin may be installed from, in order of preference. None is the default index."""

    urls: tuple[str | None, ...]
    pinned: str
    fallbacks: tuple[str, ...] = ()  # asked only if none of `urls` has the pinned version
    doubt: str | None = None  # says that one more fallback cannot be asked, in Markdown
    is_exact: bool = True  # whether some index must have `pinned`, as none need have a bound


class _SourceConfig(Section):
    """Where versions come from: one key that names a kind in KINDS, and that kind's options."""

    _scheme: Scheme | None = None
    _indexes: IndexChoice | Callable[[], list[IndexChoice]] | None = None

    if TYPE_CHECKING:
        tag: str | None
        branch: str | None

        def __init__(self, **keys: str | None) -> None: ...

    def checked(self, context: ValidationContext) -> Self:
        kinds = self.model_fields_set & KINDS.keys()
        if len(kinds) != 1:
            raise ValueError(f"a source needs exactly one of {codes(KINDS)}")
        for key in sorted(self.model_fields_set - self.kind.options.keys() - kinds):
            raise KeyMistake(key, f"does not go with {codes(kinds)}")
        if self.tag and self.branch:
            raise KeyMistake("branch", "a git source follows tags or a branch, not both")
        if self.tag is not None and self.tag.count("{version}") != 1:
            raise KeyMistake("tag", "the template needs `{version}`, once")
        return self

    @property
    def kind_name(self) -> str:
        return next(name for name in KINDS if name in self.model_fields_set)

    @property
    def kind(self) -> SourceKind:
        return KINDS[self.kind_name]

    @property
    def subject(self) -> str:
        """The repository, package or image, as it is written."""
        return str(getattr(self, self.kind_name))

    def option(self, key: str) -> str | None:
        value: str | None = getattr(self, key)
        return value

    @property
    def scheme(self) -> Scheme:
        return self._scheme or self.kind.scheme

    def with_scheme(self, scheme: Scheme) -> Self:
        return self._copy(_scheme=scheme)

    @property
    def indexes(self) -> list[IndexChoice]:
        """The indexes that the repository's files name for it."""
        return self._indexes() if callable(self._indexes) else [self._indexes] if self._indexes else []

    def with_indexes(self, indexes: IndexChoice | Callable[[], list[IndexChoice]] | None) -> Self:
        """A copy for one pin's indexes; or for those that a function finds, once the source is asked."""
        return self._copy(_indexes=indexes)

    @property
    def repository_may_set(self) -> bool:
        """Whether every address in it is one that a repository's own configuration may name."""
        keys = {self.kind_name: self.kind.subject, **self.kind.options}
        return all(keys[key].repository_may_set(getattr(self, key)) for key in self.model_fields_set)

    def is_named(self, pin_kind: str, name: str) -> bool:
        """Whether this is the source of what a pin of that kind calls `name`."""
        kind = self.kind
        return pin_kind == kind.pin_kind and kind.canonical(name) == kind.canonical(self.subject)

    def is_named_by(self, pin: Pin) -> bool:
        return self.is_named(pin.kind, str(pin.selector))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, _SourceConfig):
            return NotImplemented
        return (self._scheme, self._indexes) == (other._scheme, other._indexes) and super().__eq__(other)

    __hash__ = Section.__hash__


if TYPE_CHECKING:
    SourceConfig = _SourceConfig
else:
    _KEYS = {name: kind.subject for name, kind in KINDS.items()}
    _KEYS |= {name: key for kind in KINDS.values() for name, key in kind.options.items()}
    _SHAPES = {name: key.shape | None for name, key in _KEYS.items()}
    SourceConfig = type(
        "SourceConfig", (_SourceConfig,), {**dict.fromkeys(_KEYS), "__annotations__": _SHAPES}
    )
