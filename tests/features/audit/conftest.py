import pytest

from tests.advisories import HIGH, OsvServer, record

FLAW = record(
    "GHSA-aaaa-bbbb-cccc",
    "imagelib",
    ("0", "8.0.2"),
    ("8.1.0", "8.2.0"),
    aliases=["CVE-2099-0001"],
    summary="Reads past a buffer",
    severity=[{"type": "CVSS_V3", "score": HIGH}],
)
TWIN = record("PYSEC-2099-1", "imagelib", ("0", "8.0.2"), ("8.1.0", "8.2.0"), aliases=["CVE-2099-0001"])


@pytest.fixture
def osv(index):
    index.add("imagelib", "7.0.0", "8.0.0", "8.0.1", "8.0.2", "8.0.3", "8.1.0", "8.1.1", "8.2.0", "9.0.0")
    with OsvServer(FLAW, TWIN) as server:
        yield server


@pytest.fixture
def with_releases():
    """Gives a repository three released series, and imagelib 8.1.1 on main."""

    def build(repo):
        for series, version in {"1.0": "7.0.0", "1.1": "8.0.0", "1.2": "8.1.0"}.items():
            repo.create_branch(
                f"release/{series}", repo.commit({"requirements.txt": f"imagelib=={version}\n"})
            )
            repo.tag(f"v{series}.0")
        repo.commit({"requirements.txt": "imagelib==8.1.1\n"})
        return repo

    return build
