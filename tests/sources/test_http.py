"""What all web sources share: logins, redirects, TLS and limits."""

import gzip
import hashlib
import ipaddress
import ssl
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from bot.core.errors import Failed, Outage, Refused
from bot.core.redact import redact
from bot.sources.archive import sha256_of
from bot.sources.http import HttpLimits
from bot.sources.pypi import PypiSource
from tests.index import PackageIndex
from tests.loopback import LoopbackServer, Reply

LOGIN = ("reader", "p@ss/word")
IN_URL = "reader:p%40ss%2Fword"


@pytest.fixture
def server():
    with LoopbackServer() as server:
        yield server


@pytest.fixture
def private():
    with PackageIndex(auth=LOGIN) as index:
        index.add("gizmo", "1.0")
        yield index


def tls_server(folder, address="127.0.0.1"):
    """A server with a self-signed certificate for `address`, and that certificate's file."""
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name.from_rfc4514_string("CN=test")
    now, day = datetime.now(UTC), timedelta(days=1)
    names = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address(address))])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    certificate = builder.add_extension(names, critical=False).sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path = folder / "server.pem"
    path.write_bytes(certificate.public_bytes(pem) + secret)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(path)
    return LoopbackServer(context), str(path)


@pytest.mark.parametrize("variable", ["RELBOT_CREDENTIALS", "PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL"])
def test_a_login_in_the_environment_goes_to_its_own_origin_only(private, server, monkeypatch, variable):
    monkeypatch.setenv(variable, f"http://{IN_URL}@{private.host}/simple")
    assert PypiSource("gizmo", private.url).find("1.0")
    sha256_of(server.serve_file("a.tar.gz", b""))
    assert server.authorizations == [None]
    assert redact(f"said {LOGIN[1]}") == "said ***"


def test_netrc_serves_named_machines_and_never_its_default(private, tmp_path):
    (tmp_path / "netrc").write_text("default login {} password {}".format(*LOGIN))
    with pytest.raises(Failed, match="denied access"):
        PypiSource("gizmo", private.url).releases()
    assert private.authorizations == [None]
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login {} password {}".format(*LOGIN))
    assert PypiSource("gizmo", private.url).find("1.0")


def test_a_malformed_netrc_is_named_and_not_quoted(private, tmp_path):
    (tmp_path / "netrc").write_text("machine 127.0.0.1 password two hunter2")
    with pytest.raises(Failed, match=r"netrc file .* is malformed") as caught:
        PypiSource("gizmo", private.url).releases()
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize("login", [IN_URL, "reader:wrong-word", "reader:unescaped/word"])
def test_no_message_shows_a_login(private, login):
    with pytest.raises(Failed) as caught:
        PypiSource("missing", f"http://{login}@{private.host}/simple").releases()
    assert private.host in str(caught.value)
    assert "word" not in str(caught.value)


def test_a_login_does_not_follow_a_redirect_elsewhere(private, server):
    private.replies["/a"] = Reply(302, headers={"Location": "/b"})
    private.replies["/b"] = Reply(302, headers={"Location": server.serve_file("c", b"content")})
    assert sha256_of(f"http://{IN_URL}@{private.host}/a") == hashlib.sha256(b"content").hexdigest()
    assert [bool(sent) for sent in private.authorizations + server.authorizations] == [True, True, False]


def test_an_archive_is_hashed_as_served(server):
    content = gzip.compress(b"tar")
    server.replies["/a.tar.gz"] = Reply(200, content, {"Content-Encoding": "gzip"})
    assert sha256_of(f"{server.root}/a.tar.gz") == hashlib.sha256(content).hexdigest()


@pytest.mark.parametrize(
    ("reply", "limits", "error", "message"),
    [
        (Reply(404), HttpLimits(), Refused, "no archive at"),
        (Reply(body=b"12345"), HttpLimits(size=4), Failed, "limit of 4 bytes"),
        (Reply(body=b"12345"), HttpLimits(seconds=0), Outage, "took more than 0 seconds"),
        (Reply(200, b"12", {"Content-Length": "5"}), HttpLimits(silence=0.05), Outage, "in time"),
        (
            Reply(200, b"12", {"Content-Length": "5", "Connection": "close"}),
            HttpLimits(),
            Outage,
            "broke off",
        ),
        (Reply(302, headers={"Location": "/a"}), HttpLimits(), Failed, "too many times"),
    ],
)
def test_a_download_that_goes_wrong_gives_no_checksum(server, reply, limits, error, message):
    server.replies["/a"] = reply
    with pytest.raises(error, match=message) as caught:
        sha256_of(f"{server.root}/a", limits)
    assert type(caught.value) is error


def test_a_rate_limit_says_how_long_to_wait(server):
    server.replies["/a"] = Reply(429, headers={"Retry-After": "90"})
    with pytest.raises(Outage, match="limiting requests") as caught:
        sha256_of(f"{server.root}/a")
    assert caught.value.retry_after == 90


def test_tls_is_verified_and_never_given_up(server, tmp_path, monkeypatch):
    secure, authority = tls_server(tmp_path)
    with secure:
        url = secure.serve_file("a", b"content")
        with pytest.raises(Failed, match="not trusted"):
            sha256_of(url)
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", authority)
        assert sha256_of(url) == hashlib.sha256(b"content").hexdigest()
        secure.replies["/a"] = Reply(302, headers={"Location": server.serve_file("a", b"")})
        with pytest.raises(Failed, match="not an https URL"):
            sha256_of(url)
    assert server.requests == []


def test_a_trusted_certificate_for_another_host_is_refused(tmp_path, monkeypatch):
    secure, authority = tls_server(tmp_path, address="127.0.0.2")
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", authority)
    with secure, pytest.raises(Failed, match="not trusted"):
        sha256_of(secure.serve_file("a", b"content"))
