"""Whether a range, as a manifest spells it, admits a version."""

import re

_SHORTHAND = re.compile(r"(\^|~(?!=))\s*(\d+(?:\.\d+)*)([^,\s]*)")


def admits(bounds: str, version: str) -> bool:
    """Reads PEP 440's operators, `^` and `~`. What cannot be read admits nothing."""
    from packaging.specifiers import SpecifierSet

    try:
        return SpecifierSet(_SHORTHAND.sub(_spelt_out, bounds)).contains(version, prereleases=True)
    except ValueError:
        return False


def _spelt_out(found: re.Match[str]) -> str:
    numbers = found[2].split(".")
    leading = next((index for index, number in enumerate(numbers) if int(number)), len(numbers))
    fixed = numbers[: leading + 1 if found[1] == "^" else 2]
    return f">={found[2]}{found[3]},=={'.'.join(fixed)}.*"
