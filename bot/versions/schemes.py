"""The table of version schemes."""

from bot.versions.conda import Conda
from bot.versions.loose import Loose
from bot.versions.pep440 import Pep440
from bot.versions.scheme import Scheme
from bot.versions.semantic import Semver

PEP440, SEMVER, LOOSE, CONDA = Pep440(), Semver(), Loose(), Conda()

SCHEMES: dict[str, Scheme] = {scheme.name: scheme for scheme in (CONDA, PEP440, SEMVER, LOOSE)}
