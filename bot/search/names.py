"""Recognises a dependency's name among the words of a line."""

import re
from collections.abc import Sequence

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_SAME_THING = (
    ("python", "cpython", "py", "cp"),
    ("torch", "pytorch", "pt"),
    ("tensorflow", "tf"),
    ("java", "jdk", "openjdk", "jre"),
    ("go", "golang"),
    ("node", "nodejs"),
    ("cuda", "cu", "cudatoolkit"),
    ("kubernetes", "k8s"),
    ("postgres", "postgresql"),
    ("onnxruntime", "ort"),
    ("rust", "rustc"),
)
_ONLY_JOINED = {"py", "cp", "cu", "pt"}  # as in `py39`; alone they are file endings and commands
_LONGEST_NAME = 8  # words

# Words that may stand between a name and its version without naming anything else.
_FILLER = """
    v ver version versions tag rev revision ref release releases commit hash sha git branch b checkout q
    default value val set env arg export local readonly declare const let var def final string str type
    min minimum required requires require pinned pin target current stable override number id return
    download downloads archive refs tags dist src source bin binary url uri at is to of the
    cpu gpu linux mac macos osx darwin win windows x amd arm aarch nightly dev devel base
    package pkg pip image name note short full
"""
FILLER = frozenset(_FILLER.split())


def words(text: str) -> list[str]:
    """Splits text at punctuation, at digits and at changes of case, into lower-case words."""
    return [word.lower() for word in _WORD.findall(text)]


def aliases(typed: str) -> list[str]:
    """Lists the other names that the same thing goes by, likeliest first."""
    short = typed.rpartition("/")[2].lower()
    found = [short, *(each for group in _SAME_THING if _joined(short) in group for each in group)]
    found += [bare for bare in (short.removeprefix("lib"), short.removesuffix("lib")) if len(bare) > 2]
    return [alias for alias in dict.fromkeys(found) if alias == short or alias not in _ONLY_JOINED]


def _joined(text: str) -> str:
    return "".join(words(text))


class Name:
    """All the ways to write one dependency's name, whatever the case and the punctuation."""

    def __init__(self, *names: str) -> None:
        own = {_joined(alias) for name in names for alias in aliases(name)} - {""}
        self.joined_forms = own.union(*(group for group in _SAME_THING if not own.isdisjoint(group)))
        self._typed = [_joined(name.rpartition("/")[2]) for name in names]
        self._paths = [name.lower().removeprefix("@") for name in names if "/" in name]
        forms = own - _ONLY_JOINED
        self._forms = forms | {f"lib{form}" for form in forms} | {f"{form}s" for form in forms if form[3:]}
        self._parts = {word for name in names for word in words(name) if word[2:] and word not in FILLER}
        self._parts |= {word.removesuffix("s") for word in self._parts}
        spelt = ("[-_. ]?".join(form) for form in sorted(own) if form in forms)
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

    def is_literally_in(self, text: str) -> bool:
        """Whether the text has the name as it was typed. An abbreviation stands for any of its aliases."""
        return any(len(typed) < 4 or typed in _joined(text) for typed in self._typed)

    def is_of_another_owner(self, path: str) -> bool:
        """Whether a path such as `other/cache` is not this one's, which is `actions/cache`."""
        return bool(self._paths) and not any(own in path.lower() for own in self._paths)

    def is_hinted(self, text: str) -> bool:
        """Whether the text has the name or one word of it, or has the name as its initials."""
        among = words(text)
        return (
            self.find(among) is not None
            or not self._parts.isdisjoint(among)
            or (len(among) > 1 and "".join(word[0] for word in among) in self._typed)
        )

    def others(self, among: Sequence[str]) -> list[str]:
        """The words that may name something else."""
        return [word for word in among if not (word.isdigit() or word in FILLER or word in self._parts)]
