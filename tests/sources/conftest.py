import pytest


@pytest.fixture(autouse=True)
def _no_logins_of_the_developer(monkeypatch, tmp_path):
    for name in ("RELBOT_CREDENTIALS", "PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    monkeypatch.setenv("DOCKER_CONFIG", str(tmp_path))
