"""The kinds of pin. Each only says where values are; fitting, splicing and confirming are shared."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from bot.pins.document import Document
from bot.pins.kinds import action, file, image, key, pattern, requirement, variable
from bot.pins.pin import Pin, Span


@dataclass(frozen=True)
class Kind:
    spans: Callable[[Document, Pin], Iterable[Span]]  # in order, and never overlapping
    hint: Callable[[Document, Pin], str | None]  # for a file with no spans
    selector: str | None = None  # the key that says what to look for
    example: str = ""
    fault: Callable[[str], str | None] = lambda selector: None
    fixed_value: str | None = None


KINDS = {
    "submodule": Kind(file.spans, file.hint, fixed_value="{sha}"),  # its data is the gitlink, in hex
    "file": Kind(file.spans, file.hint),
    "requirement": Kind(requirement.spans, requirement.hint, "package", "numpy", requirement.fault),
    "variable": Kind(variable.spans, variable.hint, "name", "CUDA_VERSION", variable.fault),
    "key": Kind(key.spans, key.hint, "at", "image.tag", key.fault),
    "image": Kind(image.spans, image.hint, "name", "nvidia/cuda", image.fault),
    "action": Kind(action.spans, action.hint, "name", "actions/checkout", action.fault),
    "regex": Kind(pattern.spans, pattern.hint, "pattern", r"'GIT_TAG v(?P<value>\S+)'", pattern.fault),
}
