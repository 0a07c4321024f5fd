"""Tells the public registries from others. The library for package URLs knows their domains."""

from functools import lru_cache

from bot.sources.credentials import origin, without_login

_CARGO_SOURCE = "https://github.com/rust-lang/crates.io-index"  # what every Cargo.lock calls the default
_DOWNLOADS = (
    ("pypi", "https://{}/packages/a-1.0.tar.gz"),
    ("pypi", "https://files.{}/packages/a-1.0.tar.gz"),
    ("npm", "https://registry.{}/a/-/a-1.0.0.tgz"),
    ("cargo", "https://{}/api/v1/crates/a/1.0.0/download"),
)


def is_public_registry(url: str) -> bool:
    url = without_login(url.removeprefix("sparse+")).rstrip("/")
    found = origin(url)
    return url == _CARGO_SOURCE or bool(found and _is_public_domain(".".join(found[1].split(".")[-2:])))


@lru_cache(maxsize=256)
def _is_public_domain(domain: str) -> bool:
    """Shows the library no subdomain or path: its patterns are loose, and a mirror may copy a name there."""
    if not domain.endswith((".org", ".com", ".io")):
        return False
    from packageurl.contrib.url2purl import url2purl  # slow to import

    found = ((kind, url2purl(url.format(domain))) for kind, url in _DOWNLOADS)  # type: ignore[no-untyped-call]
    return any(purl and purl.type == kind for kind, purl in found)
