"""The image source against Debian's docker-registry."""

import re
import subprocess
import threading
from datetime import UTC, datetime

import pytest
import requests
import yaml

from bot.core.errors import Failed
from bot.sources.image import ImageSource
from tests.sources.registry import INDEX, MANIFEST, digest_of, image_documents

pytestmark = pytest.mark.services

LOGIN = ("robot", "registry-password")
HTPASSWD = "robot:$2y$04$sPmR5ILPOMEPuAEHikZy2.VCPZOQ2t1RH3U3j/E6mHDM5MJJAqAqO"  # LOGIN, by bcrypt
TAGS = ["3.1.0", "3.1.0-386", "3.2", "3.2.0", "3.3.0-rc1", "20240101", "latest"]


def push(host, tag):
    """Upload a multi-platform image, and return the digest that the registry gives it."""
    base = f"http://{host}/v2/acme/base"
    config, manifest, index = image_documents(tag, "2024-05-01T12:00:00Z")
    upload = requests.post(f"{base}/blobs/uploads/", auth=LOGIN).headers["Location"]
    for url, kind, content in [
        (f"{upload}&digest={digest_of(config)}", "application/octet-stream", config),
        (f"{base}/manifests/{digest_of(manifest)}", MANIFEST, manifest),
        (f"{base}/manifests/{tag}", INDEX, index),
    ]:
        response = requests.put(url, content, headers={"Content-Type": kind}, auth=LOGIN)
        assert response.status_code == 201, response.text
    return response.headers["Docker-Content-Digest"]


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    folder = tmp_path_factory.mktemp("registry")
    (folder / "htpasswd").write_text(HTPASSWD)
    config = {
        "version": 0.1,
        "log": {"accesslog": {"disabled": True}},
        "storage": {"inmemory": {}},
        "http": {"addr": "127.0.0.1:0"},
        "auth": {"htpasswd": {"realm": "test", "path": str(folder / "htpasswd")}},
    }
    (folder / "config.yml").write_text(yaml.safe_dump(config))
    command = ["docker-registry", "serve", folder / "config.yml"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            found = next(
                filter(None, (re.search(r"listening on ([\d.:]+)", line) for line in process.stderr))
            )
            threading.Thread(target=process.stderr.read, daemon=True).start()  # a full pipe would stall it
            yield found[1]
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def digests(host):
    return {tag: push(host, tag) for tag in TAGS}


def source_of(host, monkeypatch, password=LOGIN[1], path="acme/base"):
    monkeypatch.setenv("RELBOT_CREDENTIALS", f"http://{LOGIN[0]}:{password}@{host}")
    return ImageSource(f"{host}/{path}", None, allow_loopback=True)


def test_tags_digests_and_dates(host, digests, monkeypatch):
    source = source_of(host, monkeypatch)
    candidates = source.candidates("3.1.0")
    assert [release.tag for release in candidates] == ["3.1.0", "3.2.0"]
    assert source.digest(candidates[-1]) == digests["3.2.0"]
    assert source.date(candidates[-1]) == datetime(2024, 5, 1, 12, tzinfo=UTC)
    assert source.digest_of("latest") == digests["latest"]
    assert source.digest_of("9.9.9") is None


def test_a_wrong_password_and_an_unknown_image(host, monkeypatch):
    with pytest.raises(Failed, match="needs a valid login"):
        source_of(host, monkeypatch, password="wrong-password").releases()
    with pytest.raises(Failed, match="has no image `acme/bass`"):
        source_of(host, monkeypatch, path="acme/bass").releases()
