import pytest

from bot.config import Config, load_file, load_repo_config
from bot.core.errors import Invalid
from bot.core.model import Role
from tests.sample import SHIPPED_CONFIG

PIN = "pins: [{file: V}]"


@pytest.fixture
def load(tmp_path):
    def loaded(content):
        (tmp_path / "c.yaml").write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_file(tmp_path / "c.yaml")

    return loaded


def test_the_shipped_example_loads():
    config = load_file(SHIPPED_CONFIG)

    assert list(config.dependencies["nccl"].all_variants) == ["default", "cu11", "cu12"]
    assert config.role_for("force-merge") is Role.MAINTAIN


def test_values_are_read_as_typed_and_every_key_is_optional(load):
    config = load(f"labels:\ndependencies:\n  3.10: {{allowed: 3.10, labels: no, frozen: 0123, {PIN}}}\n")
    dependency = config.dependencies["3.10"]

    assert (dependency.allowed, dependency.labels, dependency.frozen) == ("3.10", ("no",), "0123")
    assert load("# nothing yet\n") == Config()


def test_anchors_and_merge_keys_work(load):
    config = load(f"dependencies:\n  a: &a {{cooldown_days: 3, {PIN}}}\n  b: {{<<: *a, cooldown_days: 5}}\n")

    assert config.dependencies["b"].pins == config.dependencies["a"].pins
    assert config.dependencies["b"].cooldown_days == 5


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_a_file_as_windows_saves_it_reads_the_same(load, encoding):
    text = "labels:  \n  bump: [dépendances]\n"

    assert load(text.replace("\n", "\r\n").encode(encoding)) == load(text)


@pytest.mark.parametrize(
    ("content", "report"),
    [
        ("\nmentoin: x\n", "c.yaml:2`, `mentoin`: unknown key. Did you mean `mention`?"),
        ("mention: a\nmention: b\n", "c.yaml:2`, `mention`: repeated; it is on line 1 too"),
        (
            f"dependencies:\n  a:\n    {PIN}\n    sorce:\n",
            ":4`, `dependencies.a.sorce`: unknown key. Did you",
        ),
        (f"dependencies:\n  a:\n    variants:\n      b: {{{PIN}, frozn: x}}\n", "Did you mean `frozen`?"),
        (
            "dependencies:\n  a:\n    pins:\n      - file: V\n        valeu: x\n",
            ":5`, `dependencies.a.pins.0.valeu`",
        ),
        ("dependencies:\n  a:\n    pins: [{file: V, value: {tag}}]\n", "Quote the text"),
        ("dependencies:\n  a:\n", ":2`, `dependencies.a`: expected keys and values"),
        (f"dependencies: {{a: {{source: {{pypi: a, branch: b}}, {PIN}}}}}", "does not go with `pypi`"),
        (f"dependencies: {{a: {{source: {{git: '-oops'}}, {PIN}}}}}", "expected a git URL"),
        (f"dependencies: {{a: {{allowed: newest, {PIN}}}}}", "expected a version specifier"),
        (f"dependencies: {{a: {{{PIN}}}, A: {{{PIN}}}}}", "that name is taken"),
        (f"dependencies: {{abc: {{{PIN}}}}}\ngroups: {{g: [abd]}}", "`groups.g.0`: `abd` is no dependency"),
        ("permissions: {bump: owner}", "`permissions.bump`: expected `read`, `triage`"),
        ("permissions: {bmup: read}", "Did you mean `bump`?"),
        ("schedule: '0 25 * * *'", "the hour must be"),
        ("paused: maybe", "expected true, false or a list"),
        ("labels:\n\tbump: [a]\n", "has a tab"),
        ("mention:\xa0bot\nschedule: '0 2 * * *'\n", "Line 1 has a non-breaking space"),
        ("```yaml\nmention: bot\n```\n", "Markdown code fence"),
        ("run: {commands: {a: [make all]}}", "each a list of words"),
        (b"# caf\xe9\n", "c.yaml:1`: not UTF-8"),
        ("- a list\n", "expected keys and values"),
        ("a: &a [*a]\n", "too deeply nested"),
    ],
)
def test_a_mistake_names_its_file_line_and_key(load, content, report):
    with pytest.raises(Invalid) as caught:
        load(content)
    assert report in str(caught.value)


def test_every_mistake_is_reported_at_once(load):
    with pytest.raises(Invalid, match="has 3 mistakes"):
        load("mentoin: a\nmax_open_prs: many\nlabels: {bmp: [a]}\n")


@pytest.mark.parametrize(
    "content",
    [
        "repositories: [a/b]",
        "run: {sandbox: []}",
        f"dependencies: {{a: {{source: {{git: /etc}}, {PIN}}}}}",
        f"dependencies: {{a: {{source: {{image: 'localhost:5000/a'}}, {PIN}}}}}",
        f"dependencies: {{a: {{variants: {{b: {{requires: {{pypi: a, index: 'http://x'}}, {PIN}}}}}}}}}",
        "dependencies: {a: {pins: [{file: V, value: '{sha256}', of: 'http://x/{version}'}]}}",
    ],
)
def test_a_repository_may_not_set_what_is_the_operators(content):
    with pytest.raises(Invalid, match="only the operator"):
        load_repo_config(content.encode())
