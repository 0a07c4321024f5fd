"""An imported rule that covers more does not undo an earlier, stricter one."""

import json

import pytest

from bot.config import Config, Dependency
from bot.config.selection import group_of, with_policy
from bot.features.init.importers import dependabot, renovate
from bot.features.init.importers.settings import ImportedSettings

PACKAGES = {name: Dependency.model_validate({"source": {"pypi": name}}) for name in ("beta", "delta")}
NO_MAJOR = {"dependency-name": "*", "update-types": ["version-update:semver-major"]}
ONLY_PATCH = {"dependency-name": "beta", "update-types": ["semver-major", "semver-minor"]}


def imported(importer, content):
    settings = ImportedSettings(files=["file"])
    importer.read(json.dumps(content).encode(), settings)
    assert settings.left_out == []
    return Config.model_validate(settings.keys | {"discover": True})


def policies(config, key):
    return [getattr(each, key) for each in with_policy(PACKAGES, config.defaults, config.ignore).values()]


@pytest.mark.parametrize(
    ("rules", "key", "expected"),
    [
        ({"allow": [{"dependency-name": "delta"}], "ignore": [NO_MAJOR]}, "max_step", ["none", "minor"]),
        ({"ignore": [ONLY_PATCH, NO_MAJOR]}, "max_step", ["patch", "minor"]),
        ({"ignore": [NO_MAJOR, ONLY_PATCH]}, "max_step", ["patch", "minor"]),
        (
            {
                "ignore": [
                    {"dependency-name": "beta", "versions": [">=2"]},
                    {"dependency-name": "*", "versions": ["1.1.0"]},
                ]
            },
            "allowed",
            ["<2,!=1.1.0", "!=1.1.0"],
        ),
    ],
)
def test_dependabots_limits_add_up(rules, key, expected):
    config = imported(dependabot, {"updates": [{"package-ecosystem": "pip", **rules}]})
    assert policies(config, key) == expected


def test_renovates_limits_add_up():
    rules = [
        {"matchPackageNames": ["beta"], "matchUpdateTypes": ["major", "minor"], "enabled": False},
        {"matchUpdateTypes": ["major"], "enabled": False},
    ]
    assert policies(imported(renovate, {"packageRules": rules}), "max_step") == ["patch", "minor"]


def test_renovates_last_group_wins():
    rules = [{"matchPackageNames": [glob], "groupName": name} for glob, name in (("*", "rest"), ("b*", "bs"))]
    groups = imported(renovate, {"packageRules": rules}).groups
    assert [group_of(groups, *each) for each in PACKAGES.items()] == ["bs", "rest"]
