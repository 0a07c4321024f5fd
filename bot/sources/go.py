"""Versions of a module on a Go module proxy. They are given without their `v`."""

import json
import os
import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from fnmatch import fnmatchcase

from bot.core.errors import Failed, NoSuchPackage
from bot.core.markdown import code
from bot.core.once import Once
from bot.core.regexes import lazy_regex
from bot.pins.formats.go import directives
from bot.sources import credentials, http
from bot.sources.base import Release
from bot.sources.dates import parse_date
from bot.sources.packages import PackageSource, ask_tool

_INCOMPATIBLE = "+incompatible"
_PSEUDO = lazy_regex(r"[-.]\d{14}-[0-9a-f]{12}(?:\+incompatible)?$")
_RETRACTED = lazy_regex(r"""\[?[\s"]*v(?P<low>[\w.+-]+)(?:[\s"]*,[\s"]*v(?P<high>[\w.+-]+))?""")
_SETTINGS = ("GOPROXY", "GONOPROXY")
_FOLLOW_GIT = "Give it a `git` source, or set the `proxy` of its source."


def _escaped(text: str) -> str:
    """A path or version as a proxy spells it: `!a` for `A`, since some file systems ignore case."""
    return re.sub("[A-Z]", lambda capital: f"!{capital[0].lower()}", text)


def _settings() -> list[str]:
    """GOPROXY and GONOPROXY. `go` knows the defaults and what `go env -w` stored."""
    try:
        found = json.loads(ask_tool(["go", "env", "-json", *_SETTINGS], "").stdout)
    except (Failed, ValueError):
        if not os.environ.get("GOPROXY"):
            raise Failed(
                "I take the default proxy from `go`, which does not run here. Set `GOPROXY`."
            ) from None
        found = {"GOPROXY": os.environ["GOPROXY"], "GONOPROXY": _private_patterns()}
    return [found[name] for name in _SETTINGS]


def _private_patterns() -> str:
    return os.environ.get("GONOPROXY") or os.environ.get("GOPRIVATE", "")


def _is_private(module: str, patterns: str) -> bool:
    elements = module.split("/")
    globs = (each.strip().rstrip("/").split("/") for each in patterns.replace("[^", "[!").split(","))
    return any(len(glob) <= len(elements) and all(map(fnmatchcase, elements, glob)) for glob in globs)


def is_kept_private(module: str, once: Once) -> bool:
    """Whether this machine's settings keep a module's name from every proxy."""

    def patterns() -> str:
        try:
            return once(_settings, _settings)[1]
        except Failed:
            return _private_patterns()

    return _is_private(module, once(is_kept_private, patterns))


class GoSource(PackageSource):
    option, withdrawn = "proxy", "retracted"

    def _list(self, registry: str | None) -> list[Release]:
        return list(map(self._with_retraction, self._published()))

    def _published(self) -> list[Release]:
        """The tagged versions, or else the latest pseudo-version."""
        lines = (self._get("@v/list") or "").splitlines()
        versions = {found[1] for line in lines if (found := re.match(r"v(\d[\w.+-]*)(?:\s|$)", line))}
        if not versions and any(map(str.strip, lines)):
            raise self._invalid(self._proxies()[0][0])
        tagged = [self._release(each) for each in versions if not _PSEUDO.search(each)]
        if not (releases := tagged or list(filter(None, [self._info("@latest")]))):
            raise self._absent(self._proxies()[0][0])
        return releases

    def _latest_retractions(self) -> list[tuple[str, str, str]]:
        newest = max(
            self._published(),
            key=lambda each: (
                _INCOMPATIBLE not in each.version,
                not each.prerelease,
                self.scheme.order(each.version),
            ),
        )
        return list(_retractions(self._get(f"@v/v{_escaped(newest.version)}.mod") or ""))

    def _with_retraction(self, release: Release) -> Release:
        is_lower, version = self.scheme.is_lower, release.version
        retractions = self._once("retractions", self._latest_retractions)
        covering = (
            why for low, high, why in retractions if not (is_lower(version, low) or is_lower(high, version))
        )
        return replace(release, yanked=next(covering, None))

    def find(self, wanted: str) -> Release | None:
        """Also finds what no list holds: a pseudo-version, or the one that stands for a commit."""
        if found := super().find(wanted) or super().find(wanted + _INCOMPATIBLE):
            return found
        if _PSEUDO.search(wanted) and self.scheme.parse(wanted) is not None:
            found = self._info(f"@v/v{_escaped(wanted.removeprefix('v'))}.info")
        elif re.fullmatch(r"[0-9a-f]{7,40}", wanted):
            found = self._info(f"@v/{wanted}.info")
        return self._with_retraction(found) if found else None

    def candidates(self, pinned: str | None) -> list[Release]:
        """The releases that `go get` could move a pin to.

        Only an `+incompatible` pin moves to such versions. A pseudo-version does not ask for pre-releases.
        """
        is_pseudo = bool(_PSEUDO.search(pinned or ""))
        return [
            each
            for each in self.releases()
            if _INCOMPATIBLE not in each.version or _INCOMPATIBLE in (pinned or _INCOMPATIBLE)
            if not (is_pseudo and each.prerelease) or _PSEUDO.search(each.version)
        ]

    def date(self, release: Release) -> datetime | None:
        described = release if release.date else self._info(f"@v/v{_escaped(release.version)}.info")
        return described.date if described else None

    def project_links(self, release: Release) -> dict[str, str]:
        return {"module": f"https://{self.name}"}

    def _release(self, version: str, date: datetime | None = None) -> Release:
        return Release(version, prerelease=self.scheme.is_prerelease(version), date=date)

    def _info(self, path: str) -> Release | None:
        if (text := self._get(path)) is None:
            return None
        try:
            info = json.loads(text)
            version = re.fullmatch(r"v(\d[\w.+-]*)", info["Version"])
        except (ValueError, KeyError, TypeError, RecursionError):
            version = None
        if not version:
            raise self._invalid(self._proxies()[0][0])
        return self._release(version[1], parse_date(info.get("Time")))

    def _proxies(self) -> list[tuple[str, str]]:
        """Each proxy, with the separator that follows it."""
        if configured := self._config.option("proxy"):
            return [(configured, "")]
        listed, private = self._resources.once(_settings, _settings)
        if _is_private(self.name, private):
            raise Failed(f"`GOPRIVATE` or `GONOPROXY` keeps {code(self.name)} from any proxy. {_FOLLOW_GIT}")
        before_keyword = re.split(r"(?:^|[,|])\s*(?:direct|off)\s*(?:[,|]|$)", listed)[0]
        if not (proxies := re.findall(r"([^\s,|]+)\s*([,|]?)", before_keyword)):
            raise Failed(f"`GOPROXY` names no proxy to ask for {code(self.name)}. {_FOLLOW_GIT}")
        return [(url if "://" in url else f"https://{url}", separator) for url, separator in proxies]

    def _get(self, path: str) -> str | None:
        """A file from the first proxy that has it. Only after a `|` does a failure pass to the next.

        If none has it, a failure prevails over an absence, as it does in `go`.
        """

        def ask() -> str | None:
            failures = []
            for proxy, separator in self._proxies():
                try:
                    return self._read(proxy, path)
                except NoSuchPackage:
                    continue
                except Failed as failure:
                    failures.append(failure)
                    if separator != "|":
                        break
            if failures:
                raise failures[-1]
            return None

        return self._once(path, ask)

    def _read(self, proxy: str, path: str) -> str:
        url = f"{proxy.rstrip('/')}/{_escaped(self.name)}/{path}"
        with http.request(self._resources.connections(), url, {}, credentials.login_for(proxy)) as answer:
            if answer.status in (404, 410):
                raise self._absent(proxy)
            answer.require_success()
            return answer.body().decode(errors="replace")


def _retractions(go_mod: str) -> Iterator[tuple[str, str, str]]:
    """Yields the lowest and highest version of each `retract`, and its reason."""
    for start, end, reason in directives(go_mod, "retract"):
        if found := _RETRACTED.match(go_mod, start, end):
            yield found["low"], found["high"] or found["low"], reason[:500]
