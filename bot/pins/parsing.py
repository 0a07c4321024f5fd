"""Read one entry of `pins:` in the configuration."""

import posixpath
import re
from collections.abc import Mapping

from bot.core.markdown import code, codes, suggestion
from bot.pins.formats import KINDS
from bot.pins.pin import DEFAULT_VALUE, Pin
from bot.pins.template import PLACEHOLDERS, Template

_OPTIONS = ("value", "where", "of")


class PinConfigError(ValueError):
    """A mistake in a pin's configuration. `key` is the pin's key at fault; `message` is Markdown."""

    def __init__(self, key: str, message: str) -> None:
        super().__init__(message)
        self.key = key
        self.message = message


def parse_pin(mapping: Mapping[str, object]) -> Pin:
    name = _kind_of(mapping)
    kind = KINDS[name]
    allowed = [name, *([kind.selector] if kind.selector else []), *_OPTIONS]
    for key in mapping:
        if key not in allowed:
            hint = suggestion(str(key), allowed) or f" It takes {codes(allowed[1:])}."
            raise PinConfigError(str(key), f"{code(key)} is not a key of {code(name)} pins.{hint}")
    pin = Pin(
        kind=name,
        paths=_paths(name, mapping[name]),
        selector=_selector(name, mapping),
        value=_text(mapping, "value") or kind.fixed_value or DEFAULT_VALUE,
        where=_text(mapping, "where"),
        of=_text(mapping, "of"),
    )
    if kind.fixed_value and (pin.where or pin.value != kind.fixed_value):
        key = "where" if pin.where else "value"
        raise PinConfigError(key, f"A {name}'s value is always {code(kind.fixed_value)}. Remove {code(key)}.")
    _check_value(pin)
    _check_of(pin)
    return pin


def _kind_of(mapping: Mapping[str, object]) -> str:
    named = [key for key in mapping if key in KINDS]
    if len(named) > 1:
        raise PinConfigError(named[1], f"A pin has one kind, and this has {codes(named)}. Split it in two.")
    if named:
        return named[0]
    known = {*_OPTIONS, *(kind.selector for kind in KINDS.values())}
    for key in map(str, mapping):
        if key not in known and (hint := suggestion(key, KINDS)):
            raise PinConfigError(key, f"{code(key)} is not a kind of pin.{hint}")
    raise PinConfigError(
        str(next(iter(mapping), "")), f"A pin needs one of {codes(KINDS, 'or')}, with a path."
    )


def _text(mapping: Mapping[str, object], key: str) -> str | None:
    if key not in mapping:
        return None
    given = mapping[key]
    if isinstance(given, Mapping):
        quoted = f'{key}: "{{{next(iter(given), "version")}}}"'
        raise PinConfigError(key, f"YAML reads bare braces as a mapping. Quote the text: {code(quoted)}.")
    if not isinstance(given, str) or not given.strip():
        raise PinConfigError(key, f"{code(key)} must be one piece of text, and not empty.")
    return given


def _selector(name: str, mapping: Mapping[str, object]) -> str | None:
    kind = KINDS[name]
    if kind.selector is None:
        return None
    selector = _text(mapping, kind.selector)
    if selector is None:
        example = f"{kind.selector}: {kind.example}"
        raise PinConfigError(
            name, f"This {code(name)} pin needs {code(kind.selector)}, as in {code(example)}."
        )
    if fault := kind.locator.fault(selector):
        raise PinConfigError(kind.selector, fault)
    return selector


def _paths(key: str, given: object) -> tuple[str, ...]:
    listed = given if isinstance(given, list | tuple) else [given]
    if not listed or not all(isinstance(path, str) and path.strip() for path in listed):
        raise PinConfigError(key, f"{code(key)} must be a path, a glob or a list of them.")
    try:
        return tuple(dict.fromkeys(repository_path(str(path)) for path in listed))
    except ValueError as error:
        raise PinConfigError(key, str(error)) from error


def repository_path(typed: str) -> str:
    """The path as git spells it. Raises ValueError, worded in Markdown, if it cannot be one."""
    path = posixpath.normpath(typed.strip())
    if "\\" in path or not path.isprintable():
        raise ValueError(f"{code(typed)} is not a path: separate folders with `/`, and keep it on one line.")
    if re.match(r"/|~/|[A-Za-z]:/|\.\.?(/|$)", path) or ".git" in path.lower().split("/"):
        raise ValueError(f"{code(typed)} is not inside the repository. Give a path from its top folder.")
    return path


def _check_value(pin: Pin) -> None:
    if pin.placeholders - {"*"}:
        return
    known = [f"{{{name}}}" for name in PLACEHOLDERS if name != "*"]
    typed = re.search(r"\{[\w -]+\}", pin.value)
    hint = (typed and suggestion(typed[0], known)) or f" Use {codes(known, 'or')}."
    raise PinConfigError("value", f"{code(pin.value)} has no placeholder for a bump to change.{hint}")


def _check_of(pin: Pin) -> None:
    if pin.of is None:
        if "sha256" in pin.placeholders:
            raise PinConfigError("value", "`{sha256}` needs `of:`, the URL template of the file to hash.")
    elif "sha256" not in pin.placeholders:
        raise PinConfigError("of", "`of` names the file behind `{sha256}`, and `value` has no `{sha256}`.")
    elif not pin.of.startswith(("https://", "http://")):
        raise PinConfigError("of", f"{code(pin.of)} is not a URL. Start it with `https://`.")
    elif unusable := sorted(Template(pin.of).placeholders & {"*", "sha256"}):
        raise PinConfigError("of", f"{code('{' + unusable[0] + '}')} cannot be used in `of`.")


def describe(pin: Pin) -> str:
    """Spells a pin as plain text, in the flow form of the configuration."""
    kind = KINDS[pin.kind]
    shown = [*pin.paths[:3], "..."] if len(pin.paths) > 3 else pin.paths
    parts = [f"{pin.kind}: " + (shown[0] if len(shown) == 1 else f"[{', '.join(shown)}]")]
    if kind.selector:
        parts.append(f"{kind.selector}: {pin.selector}")
    if pin.value != (kind.fixed_value or DEFAULT_VALUE):
        parts.append(f'value: "{pin.value}"')
    if pin.where:
        parts.append(f'where: "{pin.where}"')
    return "{" + ", ".join(parts) + "}"
