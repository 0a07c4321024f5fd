"""Recognises a dependency's name among the words of a line."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import takewhile
from string import digits

from bot.core.regexes import lazy_regex

_WORD = lazy_regex(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_SAME_THING = (
    ("python", "cpython", "py", "cp"),
    ("torch", "pytorch", "pt"),
    ("tensorflow", "tf"),
    ("java", "jdk", "openjdk", "jre"),
    ("go", "golang"),
    ("node", "nodejs"),
    ("cuda", "cu", "cudatoolkit"),
    ("kubernetes", "k8s", "kube", "clusterversion"),
    ("macos", "mac", "osx", "macosx"),
    ("postgres", "postgresql"),
    ("onnxruntime", "ort"),
    ("rust", "rustc", "msrv"),
    ("scikitlearn", "sklearn"),
    ("scikitimage", "skimage"),
    ("msvc", "msvs", "visualstudio"),
    ("gcc", "gxx", "gpp"),
    ("tbb", "onetbb"),
    ("dnnl", "onednn", "mkldnn"),
    ("tensorrt", "trt"),
    ("xgboost", "xgb"),
    ("opentelemetry", "otel"),
    ("windows", "win"),
)
_ONLY_JOINED = {"py", "cp", "cu", "pt"}  # as in `py39`; alone they are file endings and commands
_LONGEST_NAME = 8  # words

# Words that may stand between a name and its version without naming anything else.
_FILLER = """
    v ver version versions tag rev revision ref release releases commit hash sha git branch b checkout q
    default value val set env arg export local readonly declare const let var def final string str type
    min minimum least required requires require requirement
    pinned pin target current stable override number id return expected bundled
    download downloads archive refs tags dist src source bin binary url uri at is to of the
    cpu gpu linux mac macos osx darwin win windows x amd arm aarch ppc le nightly dev devel base
    package pkg pip image name note short full major app spec channel
"""
FILLER = frozenset(_FILLER.split())

# Words of a name that say what kind of thing it is, and not which.
_KINDS = """
    action actions gha github hook plugin image images docker container version package lib library tool
    tools setup sdk api cli client server python
"""
_KIND_WORDS = frozenset(_KINDS.split())
_LONGEST_LOOSE_NAME = 3  # words
_LEAST_LIKENESS = 0.7


def words(text: str) -> list[str]:
    """Splits text at punctuation, at digits and at changes of case, into lower-case words."""
    return [word.lower() for word in _WORD.findall(text.replace(" -D", " "))]  # as in CMake's `-DNAME=`


def aliases(typed: str) -> list[str]:
    """Lists the other names that the same thing goes by, likeliest first."""
    short = typed.rpartition("/")[2].lower()
    bare = (short.removeprefix("lib"), short.removesuffix("lib"), short.removesuffix("js").rstrip("."))
    found = [short]
    for own in (short, *(each for each in bare if len(each) > 2)):
        found += [own, *(each for group in _SAME_THING if _joined(own) in group for each in group)]
    return [alias for alias in dict.fromkeys(found) if alias == short or alias not in _ONLY_JOINED]


def is_tool(name: str) -> bool:
    """Whether this is a language or a platform, whose name many packages end in."""
    return any(_joined(name) in group for group in _SAME_THING)


def same_thing(typed: str, known: Iterable[str]) -> str | None:
    """The first name that differs only in punctuation, or is an alias, as `scikit-learn` is of `sklearn`."""
    forms = set(map(_joined, aliases(typed)))
    return next((each for each in known if _joined(each) in forms), None)


def speaks_of_image(typed: str) -> bool:
    """Whether a name describes an image, as in "bump the base image"."""
    return not {"image", "container"}.isdisjoint(words(typed))


def _joined(text: str) -> str:
    return "".join(words(text))


def _abbreviates(short: str, among: Sequence[str]) -> bool:
    """Whether `short` is letters of these words in order, with the first letter of each."""
    if not (short and among):
        return not (short or among)
    if short[0] != among[0][0]:
        return False
    letters = iter(among[0])
    taken = sum(1 for _ in takewhile(lambda letter: letter in letters, short))
    return any(_abbreviates(short[n:], among[1:]) for n in range(1, taken + 1))


class Name:
    """All the ways to write one dependency's name, whatever the case and the punctuation."""

    def __init__(self, *names: str) -> None:
        self.typed = names[0]
        own = {_joined(alias) for name in names for alias in aliases(name)} - {""}
        self.joined_forms = own.union(*(group for group in _SAME_THING if not own.isdisjoint(group)))
        self._short = [_joined(name.rpartition("/")[2]) for name in names]
        self._paths = [name.lower().removeprefix("@") for name in names if "/" in name]
        forms = own - _ONLY_JOINED
        self._forms = forms | {f"lib{form}" for form in forms} | {f"{form}s" for form in forms if form[3:]}
        self._forms |= {form + end for form in forms if form[3:] for end in ("version", "source", "src")}
        self._forms |= {form + end for form in self.joined_forms & _ONLY_JOINED for end in ("version", "ver")}
        forms |= self._forms & {f"{form}ver" for form in _ONLY_JOINED}
        self._parts = {word for name in names for word in words(name) if word[2:] and word not in FILLER}
        self._parts |= {alias for word in self._parts for alias in aliases(word)}
        self._parts |= {word.removesuffix("s") for word in self._parts}
        unowned = {word for name in names for word in words(name.rpartition("/")[2])}
        self._hints = {word for word in self._parts if word in unowned or f"{word}s" in unowned}
        spelt = ("[-_. ]?".join(form) for form in sorted(forms))
        self.pattern = re.compile("|".join(spelt) or "(?!)")  # a quick first test, for lower-case text

    def find(self, among: Sequence[str]) -> tuple[int, int] | None:
        """The last run of these words that spells the name."""
        for start in reversed(range(len(among))):
            for end in range(min(len(among), start + _LONGEST_NAME), start, -1):
                if "".join(among[start:end]) in self._forms:
                    return start, end
        return None

    def is_in(self, text: str) -> bool:
        return bool(self.pattern.search(text.lower())) and self.find(words(text)) is not None

    def is_all_of(self, text: str) -> bool:
        """Whether the text names this and nothing else."""
        among = words(text)
        run = self.find(among)
        return run is not None and not self.others([*among[: run[0]], *among[run[1] :]])

    def is_literally_in(self, text: str) -> bool:
        return any(typed in _joined(text) for typed in self._short)

    def is_of_another_owner(self, path: str) -> bool:
        """Whether a path such as `other/cache` is not this one's, which is `actions/cache`."""
        return bool(self._paths) and not any(own in path.lower() for own in self._paths)

    def is_hinted(self, text: str) -> bool:
        """Whether the text has the name or one word of it, or has the name as its initials."""
        among = words(text)
        return (
            self.find(among) is not None
            or not self._hints.isdisjoint(among)
            or (len(among) > 1 and "".join(word[0] for word in among) in self._short)
        )

    def others(self, among: Sequence[str]) -> list[str]:
        """The words that may name something else."""
        return [word for word in among if not (word.isdigit() or word in FILLER or word in self._parts)]


class Abbreviation(Name):
    """A name's other length: `flash-attn` for flash-attention, or gpu-feature-discovery for `GFD`."""

    def __init__(self, typed: str) -> None:
        super().__init__(typed)
        self._words = words(typed.rpartition("/")[2])
        self.pattern = re.compile("[a-z]+")

    def find(self, among: Sequence[str]) -> tuple[int, int] | None:
        own = self._words
        length = len(own[0]) if len(own) == 1 else len(own)
        for start in reversed(range(len(among) - length + 1) if own else ()):
            run = among[start : start + length]
            if self._is_shortened(run) if own[1:] else length > 2 and own[0] == "".join(w[0] for w in run):
                return start, start + length
        return None

    def _is_shortened(self, run: Sequence[str]) -> bool:
        pairs = [sorted(pair, key=len) for pair in zip(run, self._words, strict=True)]
        differing = [(short, long) for short, long in pairs if short != long]
        return len(differing) == 1 and all(
            short[2:] and _abbreviates(short, [long]) for short, long in differing
        )


class LooseName(Name):
    """A name as people shorten or describe it: `cibw` for cibuildwheel, or `qemu` for its setup action."""

    def __init__(self, typed: str) -> None:
        super().__init__(typed)
        short = typed.rpartition("/")[2]
        self._whole = _joined(short).rstrip(digits) or _joined(short)  # `FA2` is flash-attn
        self._telling = {word for word in words(short) if word[2:] and word not in _KIND_WORDS}
        self.pattern = re.compile("[a-z]+")
        self._fits = cache(self._resembles)  # a line's words are weighed again for each version on it

    def find(self, among: Sequence[str]) -> tuple[int, int] | None:
        for end in range(len(among), 0, -1):
            for start in range(end - 1, max(-1, end - 1 - _LONGEST_LOOSE_NAME), -1):
                if self._fits(tuple(among[start:end])):
                    return start, end
        return None

    def is_misspelling_of(self, name: str) -> bool:
        """Whether the last words of another name start like this one, and have most of its letters."""
        from difflib import SequenceMatcher

        among = words(name.rpartition("/")[2])
        endings = ("".join(among[start:]) for start in range(len(among)))
        return any(
            each[:3] == self._whole[:3]
            and SequenceMatcher(None, each, self._whole).ratio() >= _LEAST_LIKENESS
            for each in endings
        )

    def _resembles(self, run: Sequence[str]) -> bool:
        text = "".join(run)
        if text in self._forms or text in self._telling or text in (f"py{self._whole}", f"{self._whole}py"):
            return True
        if not FILLER.isdisjoint(run) or not _KIND_WORDS.isdisjoint(run):
            return False
        if text.startswith(self._whole) or self._whole.startswith(text):
            # `rockylinux` is `rocky` and `supervisord` is `supervisor`, but `torchaudio` is no `torch`.
            return self._whole.removeprefix(text) in {*FILLER, "d"}
        is_within = len(run) == 1 and any(word[3:] and word in text for word in self._telling)
        is_short_for_it = len(text) > 2 and _abbreviates(text, [self._whole])
        return is_within or is_short_for_it or (1 < len(self._whole) < 9 and _abbreviates(self._whole, run))
