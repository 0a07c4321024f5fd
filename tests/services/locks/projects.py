"""One small project for each lock tool, with a registry of invented packages.

`top` and `other` are in the manifest, and `leaf` is only in the lock. `top` 2 also needs `extra`.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass

from tests.registries.cargo import CargoRegistry
from tests.registries.conda import CondaChannel
from tests.registries.go import GoProxy
from tests.registries.npm import NpmRegistry
from tests.registries.python import WheelIndex


@dataclass(frozen=True)
class Project:
    lock: str
    command: str  # makes the lock
    registry: type
    files: Callable
    yarn: str = "yarn-classic"
    prefix: str = ""  # of a package's name
    top: str = "2.0"  # the series of `top`'s new versions

    def publish(self, registry, name, version, needs=()):
        if self.registry is GoProxy:
            requires = {self.prefix + each: "v1.0.0" for each in needs}
            return registry.publish(self.prefix + name, f"v{version}", requires)
        if self.registry in (NpmRegistry, CargoRegistry):
            return registry.publish(name, version, dict.fromkeys(needs, "^1.0.0"))
        return registry.publish(name, version, [f"{each} >=1.0.0,<2" for each in needs])


def pyproject(more=""):
    return (
        '[project]\nname = "app"\nversion = "1"\nrequires-python = ">=3.9"\n'
        f'dependencies = [\n  "top>=1.0.0",\n  "other>=1.0.0",\n]\n{more}'
    )


def uv(index):
    return {"pyproject.toml": pyproject(f'\n[[tool.uv.index]]\nurl = "{index.url}"\ndefault = true\n')}


def poetry(index):
    return {
        "pyproject.toml": "[tool.poetry]\npackage-mode = false\n\n"
        '[tool.poetry.dependencies]\npython = "^3.9"\ntop = "^1.0.0"\nother = "^1.0.0"\n\n'
        f'[[tool.poetry.source]]\nname = "own"\nurl = "{index.url}"\n'
    }


def requirements(index):
    return {"requirements.in": "top>=1.0.0\nother>=1.0.0\n"}


def package(name, **fields):
    return json.dumps({"name": name, "version": "1.0.0", "private": True, **fields}, indent=2) + "\n"


def npm(registry):
    return {
        "package.json": package("app", workspaces=["packages/*"], dependencies={"other": "^1.0.0"}),
        "packages/web/package.json": package("web", dependencies={"top": "^1.0.0"}),
        ".npmrc": f"registry={registry.url}\n",
    }


def pnpm(registry):
    return npm(registry) | {"pnpm-workspace.yaml": "packages:\n  - packages/*\n"}


def classic(registry):
    return npm(registry) | {".yarnrc": f'registry "{registry.url}"\ndisable-self-update-check true\n'}


def berry(registry):
    settings = f"npmRegistryServer: {registry.url}\nunsafeHttpWhitelist: [127.0.0.1]\n"
    return npm(registry) | {".yarnrc.yml": settings}


def go(proxy):
    return {
        "go.mod": "module app\n\ngo 1.21\n\nrequire (\n\tpkg.test/other v1.0.0\n\tpkg.test/top v1.0.0\n)\n",
        "cmd/main.go": 'package main\n\nimport (\n\t_ "pkg.test/other"\n\t_ "pkg.test/top"\n)\n',
    }


def cargo(registry):
    crate = '[package]\nname = "{}"\nversion = "1.0.0"\nedition = "2021"\n\n[dependencies]\n{} = "1.0.0"\n'
    return {
        "Cargo.toml": crate.format("app", "other") + '\n[workspace]\nmembers = ["crates/*"]\n',
        "src/main.rs": "fn main() {}\n",
        "crates/web/Cargo.toml": crate.format("web", "top"),
        "crates/web/src/lib.rs": "\n",
        ".cargo/config.toml": registry.config,
    }


def pixi(channel):
    return {
        "pixi.toml": f'[workspace]\nchannels = ["{channel.url}"]\nplatforms = ["linux-64"]\n\n'
        '[dependencies]\ntop = ">=1.0.0"\nother = ">=1.0.0"\n'
    }


PROJECTS = {
    "uv": Project("uv.lock", "uv lock", WheelIndex, uv),
    "poetry": Project("poetry.lock", "poetry lock", WheelIndex, poetry),
    "pip-compile": Project(
        "requirements.txt", "pip-compile --generate-hashes --no-emit-index-url", WheelIndex, requirements
    ),
    "uv pip compile": Project(
        "requirements.txt",
        "uv pip compile requirements.in --universal -o requirements.txt",
        WheelIndex,
        requirements,
    ),
    "npm": Project("package-lock.json", "npm install --package-lock-only --no-audit", NpmRegistry, npm),
    "pnpm": Project("pnpm-lock.yaml", "pnpm install --lockfile-only", NpmRegistry, pnpm),
    "yarn 1": Project("yarn.lock", "yarn install", NpmRegistry, classic),
    "yarn 4": Project("yarn.lock", "yarn install --mode=update-lockfile", NpmRegistry, berry, "yarn-berry"),
    "go": Project("go.sum", "go mod tidy", GoProxy, go, prefix="pkg.test/", top="1.5"),
    "cargo": Project("Cargo.lock", "cargo update --workspace", CargoRegistry, cargo),
    "pixi": Project("pixi.lock", "pixi lock", CondaChannel, pixi),
}
