"""A checksum left behind. § marks the version that moves, and ! starts each line that it strands."""

import pytest

from bot.pins import stale_checksums
from tests.pins.support import NEW_SUM, OTHER_SUM, SHA, SUM

CASES = {
    "bazel": """
http_archive(
    name = "a",
    sha256 = "OTHER",
    urls = ["https://x.test/a-1.0.zip"],
)
http_archive(
    name = "b",
!    sha256 = "OWN",
    strip_prefix = "b-§",
    urls = [
        "https://x.test/b-§.zip",
    ],
)
http_archive(name = "c", sha256 = "OTHER", strip_prefix = "c-1.0", url = "https://x.test/c-1.0.zip")
""",
    "bazel with a variable": """
B_VERSION = "§"
http_archive(
!    integrity = "sha256-AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA=",
    url = "https://x.test/b-%s.zip" % B_VERSION,
)
http_archive(
    sha256 = "OTHER",
    url = "https://x.test/c.zip",
)
""",
    "cmake": """
FetchContent_Declare(a
URL https://x.test/a-§.zip
!URL_HASH SHA256=OWN)
FetchContent_Declare(b
URL https://x.test/b.zip
URL_MD5 0123456789abcdef0123456789abcdef)
""",
    "cmake variables": """
set(A_VERSION §)
set(LINK https://x.test/a-${A_VERSION}.zip)
set(B_SHA256 OTHER)
set(B_VERSION 1.0)
ExternalProject_Add(a URL ${LINK}
!  URL_MD5 0123456789abcdef0123456789abcdef)
""",
    "docker add": """
ARG A_VERSION=§
!ADD --checksum=sha256:OWN \\
    https://x.test/a-${A_VERSION}.zip /
ADD --checksum=sha256:OTHER https://x.test/b.zip /
""",
    "named": f"""
ENV FOO_VERSION=§ BAR_VERSION=1.0
!ENV FOO_SHA256=OWN
!ENV FOO_ARM64_SHA256 OWN
ENV FOO_BAR_VERSION=1.0 FOO_COMMIT_HASH={SHA}
ENV FOO_BAR_SHA256=OTHER
ENV BAR_SHA256=OTHER
ENV BAZ_SHA256=OTHER
# FOO_SHA256=OTHER
""",
    "branches": """
if old; then
  FOO_VERSION=0.9
  FOO_SHA256=OTHER
else
  FOO_VERSION=§
!  FOO_SHA256=OWN
fi
""",
    "sha256sum": """
RUN curl -O https://x.test/a-§.zip \\
!  && echo "OWN a.zip" | sha256sum -c - \\
  && curl -O https://x.test/b.zip \\
  && echo "OTHER b.zip" | sha256sum -c -
""",
    "pip": """
a==1.0 \\
    --hash=sha256:OTHER
b==§ \\
!    --hash=sha256:OWN
c==1.0 --hash=sha256:OTHER
""",
    "images": """
ARG V=§
!FROM a:§@sha256:OWN
!FROM b:${V}@sha256:OWN
FROM c:1.0@sha256:OTHER
!RUN x d:§@sha256:OWN
RUN x e==§ c:1.0@sha256:OTHER
""",
    "yaml list": """
- url: https://x.test/a-1.0.zip
  sha256: OTHER
- url: https://x.test/b-§.zip
!  sha256: OWN
- sha256: OTHER
  url: https://x.test/c-1.0.zip
""",
    "conda recipe": """
{% set version = "§" %}
source:
  url: https://x.test/a-{{ version }}.zip
!  sha256: OWN
""",
    "an unrelated pin beside a download": """
PYTHON_VERSION=§
URL=https://x.test/a.zip
SHA256=OTHER
""",
}


def written(case, version, own=SUM):
    text = case.replace("\n!", "\n").replace("§", version)
    return text.replace("OWN", own).replace("OTHER", OTHER_SUM).encode()


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_only_a_declarations_own_checksum_is_stale(case):
    stranded = [number for number, line in enumerate(case.split("\n"), 1) if line.startswith("!")]
    assert stale_checksums("f", written(case, "1.0"), written(case, "2.0")) == stranded
    assert stale_checksums("f", written(case, "1.0"), written(case, "2.0") + b"\n# longer\n") == stranded


@pytest.mark.parametrize("name", ["bazel", "cmake", "docker add", "named", "pip", "images"])
def test_a_refreshed_checksum_is_not_stale(name):
    assert stale_checksums("f", written(CASES[name], "1.0"), written(CASES[name], "2.0", NEW_SUM)) == []
