"""Packages that must move together, through the commands on a clone."""

import pytest

from tests.loopback import Reply
from tests.registries.npm import NpmRegistry
from tests.registries.python import WheelIndex

TRIO = "torch=={}\ntorchvision=={}\ntorchaudio=={}"
OLD, NEW = TRIO.format("2.8.0", "0.23.0", "2.8.0"), TRIO.format("2.9.0", "0.24.0", "2.9.0")


class DescribingIndex(WheelIndex):
    """Says that it serves each wheel's metadata (PEP 658), in HTML or in JSON."""

    beside_wheels = True

    def answer(self, path, headers):
        reply = super().answer(path, headers)
        marked = reply.body.replace(b"<a ", b'<a data-core-metadata="true" ')
        marked = marked.replace(b'"filename"', b'"core-metadata": true, "filename"')
        kind = {"Content-Type": reply.headers.get("Content-Type", "")}
        return Reply(reply.status, marked if self.beside_wheels else reply.body, kind)


@pytest.fixture
def wheels(request, terminal, monkeypatch):
    terminal.configure(discover=True)
    with DescribingIndex(html=getattr(request, "param", False)) as index:
        monkeypatch.setenv("PIP_INDEX_URL", index.url)
        for torch, vision in [
            ("2.7.0", "0.22.0"),
            ("2.8.0", "0.23.0"),
            ("2.9.0", "0.24.0"),
            ("2.9.1", "0.24.1"),
        ]:
            index.publish(
                "torch", torch, ["torchaudio==0.1; extra == 'a'", "torchaudio==0.1; python_version < '3'"]
            )
            index.publish("torchvision", vision, [f"torch (=={torch}+cpu)", "numpy"])
            if torch != "2.9.1":
                index.publish("torchaudio", torch, [f"torch=={torch}"])
        yield index


def proposed(clone, answer, path="requirements.txt"):
    return [clone.git("show", f"{change['commit']}:{path}").strip() for change in answer["changes"]]


@pytest.mark.parametrize("wheels", [True, False], indirect=True)
def test_a_named_bump_brings_the_packages_that_require_it(clone, terminal, wheels):
    clone.commit({"requirements.txt": OLD})
    answer = terminal("bump", "torch", "2.9.0")

    assert proposed(clone, answer) == [NEW]
    assert "`torchaudio` and `torchvision` move too" in answer["message"]
    assert not [each for each in wheels.requests if str(each).endswith(".whl")]


@pytest.mark.parametrize(
    "words", [("bump", "torchvision", "0.24.0"), ("bump", "torch"), ("check", "torchaudio")]
)
def test_every_way_in_ends_at_the_newest_versions_that_fit(clone, terminal, wheels, words):
    clone.commit({"requirements.txt": OLD})
    assert proposed(clone, terminal(*words)) == [NEW]


def test_a_second_bump_takes_the_followers_along_and_down(clone, terminal, wheels):
    clone.commit({"requirements.txt": OLD})
    terminal("bump", "torch", "2.9.0")
    assert proposed(clone, terminal("bump", "torch", "2.7.0")) == [TRIO.format("2.7.0", "0.22.0", "2.7.0")]


def test_a_bump_that_a_pin_cannot_follow_is_refused_until_both_are_named(clone, terminal, wheels):
    clone.commit({"requirements.txt": OLD})
    refusal = terminal("bump", "torch", "2.9.1")
    answer = terminal("bump", "torch=2.9.1", "torchaudio=2.8.0")

    assert refusal["status"] == "refused"
    assert "`torchaudio` `2.8.0` requires `torch ==2.8.0`" in refusal["message"]
    assert "bump torch=2.9.1 torchaudio=2.8.0" in refusal["message"]
    assert proposed(clone, answer) == [TRIO.format("2.9.1", "0.24.1", "2.8.0")]
    assert "may not install together" in answer["message"]


def test_a_follower_keeps_to_its_own_policy(clone, terminal, wheels):
    terminal.configure(discover=True, dependencies={"torchvision": {"allowed": "<0.24"}})
    clone.commit({"requirements.txt": OLD})

    assert "`torchvision` `0.24.0` is" in terminal("bump", "torch", "2.9.0")["message"]
    assert terminal("check")["changes"] == []


def test_the_check_makes_one_change_of_them_and_then_rests(clone, terminal, wheels):
    wheels.publish("other", "1.0")
    wheels.publish("other", "1.1", ["torch>=2"])
    clone.commit({"requirements.txt": f"{OLD}\nother==1.0"})

    assert sorted(proposed(clone, terminal("check"))) == [f"{OLD}\nother==1.1", f"{NEW}\nother==1.0"]
    assert terminal("check")["status"] == "unchanged"


def test_the_check_joins_changes_that_were_opened_apart(clone, terminal, wheels):
    clone.commit({"requirements.txt": OLD})
    wheels.beside_wheels = False
    assert len(terminal("check")["changes"]) == 3
    wheels.beside_wheels = True

    answer = terminal("check")

    assert proposed(clone, answer) == [NEW]
    assert len(clone.git("branch", "--list", "relbot/*").split()) == 1


@pytest.mark.parametrize("command", [("bump", "torch", "2.9.0"), ("check", "torch", "--dry-run")])
def test_an_index_that_hides_requirements_is_warned_of(clone, terminal, wheels, command):
    clone.commit({"requirements.txt": OLD})
    wheels.beside_wheels = False
    assert "does not say what `torch`" in str(terminal(*command))


def test_another_sub_project_and_an_open_range_stay(clone, terminal, wheels):
    clone.commit(
        {"requirements.txt": "torch==2.8.0\ntorchvision>=0.22", "app/requirements.txt": "torchaudio==2.8.0"}
    )
    assert proposed(clone, terminal("bump", "torch", "2.9.1")) == ["torch==2.9.1\ntorchvision>=0.22"]


def test_npm_peers_follow_and_keep_their_operators(clone, terminal, monkeypatch):
    terminal.configure(discover=True)
    manifest = '{{"dependencies": {{"view": "^{0}", "@view/dom": "~{0}"}}}}'
    clone.commit({"package.json": manifest.format("17.0.0")})
    with NpmRegistry() as registry:
        monkeypatch.setenv("NPM_CONFIG_REGISTRY", registry.url)
        for version in ("17.0.0", "18.0.0", "19.0.0"):
            registry.publish("view", version)
            registry.publish("@view/dom", version, peerDependencies={"view": f"^{version}"})
        for words in (("view", "18.0.0"), ("@view/dom@18.0.0",)):
            answer = terminal("bump", *words, "--dry-run")
            assert proposed(clone, answer, "package.json") == [manifest.format("18.0.0")]


def test_the_service_opens_one_pull_and_a_person_who_closes_it_declines_them_all(
    bot, github, wheels, monkeypatch
):
    monkeypatch.setenv("PIP_INDEX_URL", wheels.url)
    repo = github.create_repo("acme/torchlet", {"requirements.txt": OLD})
    repo.webhooks = False
    bot.configure(shipped=False, discover=True)
    bot.tick("schedule")
    (pull,) = repo.open_pulls
    assert pull.read("requirements.txt").strip() == NEW

    pull.close(by="alice")
    assert "declined" in bot.tick("schedule").message
    assert repo.open_pulls == []
