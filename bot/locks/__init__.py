"""Finds a tree's lock files, and has each one's own tool rewrite it.

This module has only quick tests of a path, so that a change far from any lock loads nothing more.
"""

_MANIFESTS = {
    "pyproject.toml": ("pypi", "conda"),
    "setup.py": ("pypi",),
    "setup.cfg": ("pypi",),
    "package.json": ("npm",),
    "pnpm-workspace.yaml": ("npm",),
    "go.mod": ("go",),
    "Cargo.toml": ("cargo",),
    "pixi.toml": ("conda",),
    "environment.yml": ("conda",),
    "environment.yaml": ("conda",),
}


def is_manifest(path: str) -> bool:
    return path.rpartition("/")[2] in _MANIFESTS or path.endswith(".in")


def ecosystems_of(path: str) -> tuple[str, ...]:
    """The ecosystems whose locks may be made from this file."""
    return (
        ("pypi",) if path.endswith((".in", ".txt", ".lock")) else _MANIFESTS.get(path.rpartition("/")[2], ())
    )


def may_concern_a_lock(path: str) -> bool:
    return bool(ecosystems_of(path)) or path.endswith(
        ("go.sum", "-lock.json", "-lock.yaml", "shrinkwrap.json")
    )
