"""Keeps the manual in step with the code."""

import re
import shlex
from dataclasses import fields
from functools import cache
from pathlib import Path

import click
import pytest
from markdown_it import MarkdownIt

from bot import cli
from bot.config import Config, load_repo_config
from bot.config.section import Section
from bot.core.commands import DEFAULT_ROLES
from bot.features import command_registry
from bot.grammar.words import split
from bot.jobs.timing import Timing

ROOT = Path(__file__).parents[1]
PAGES = {path: path.read_text() for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]}
TOKENS = {path: MarkdownIt().enable("table").parse(text) for path, text in PAGES.items()}
COMMANDS = {name: cli.relbot.get_command(None, name) for name in cli.relbot.list_commands(None)}


def spans(page):
    return [span for token in TOKENS[page] for span in token.children or ()]


def fences(*languages):
    return [token.content for page in PAGES for token in TOKENS[page] if token.info in languages]


@cache
def as_code():
    """Every word that the manual sets as code."""
    inline = [span.content for page in PAGES for span in spans(page) if span.type == "code_inline"]
    return set(re.findall(r"[\w-]+", " ".join([*inline, *fences("yaml", "sh", "text")])))


def targets(page):
    written = (span.attrs.get("href") or span.attrs.get("src") for span in spans(page))
    return [target for target in written if target and "://" not in target]


def anchors(page):
    tokens = TOKENS[page]
    titles = (tokens[at + 1].content for at, token in enumerate(tokens) if token.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def leads_somewhere(page, target):
    name, _, anchor = target.partition("#")
    path = (page.parent / name).resolve() if name else page
    return anchor in anchors(path) if anchor and path in PAGES else path.exists()


def test_every_link_leads_somewhere_and_the_readme_to_every_page():
    links = [(page, target) for page in PAGES for target in targets(page)]
    assert [(str(page), target) for page, target in links if not leads_somewhere(page, target)] == []
    listed = {ROOT / target.partition("#")[0] for target in targets(ROOT / "README.md")}
    assert PAGES.keys() - listed == {ROOT / "README.md"}


def sections(parent=Section):
    return [each for child in parent.__subclasses__() for each in (child, *sections(child))]


def test_every_key_is_documented():
    keys = {key for section in sections() for key in section.fields_by_key()}
    assert (keys | DEFAULT_ROLES.keys()) - as_code() == set()


def test_every_example_of_a_configuration_loads():
    examples = [text for text in fences("yaml") if text.partition(":")[0] in Config.fields_by_key()]
    assert examples
    for text in examples:
        load_repo_config(text.encode(), trusted=True)


def test_every_environment_variable_is_documented():
    source = "".join(path.read_text() for path in ROOT.glob("bot/**/*.py"))
    read = {*re.findall(r'"(RELBOT_[A-Z_]+)"', source)}
    read |= {*re.findall(r'given\.get\("(\w+)"', (ROOT / "bot/core/settings.py").read_text())}
    read |= {f"RELBOT_{field.name.upper()}_SECONDS" for field in fields(Timing)}
    assert read - as_code() == set()


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_is_listed_and_each_of_its_options_documented(name):
    assert re.search(rf"`{name}[ `]", PAGES[ROOT / "docs/reference/commands.md"])
    options, documented = (
        [each for each in COMMANDS[name].params if isinstance(each, click.Option)],
        as_code(),
    )
    assert [option.opts for option in options if documented.isdisjoint(option.opts)] == []


@pytest.mark.parametrize("name", DEFAULT_ROLES)
def test_every_default_role_is_the_one_that_the_list_of_commands_gives(name):
    role = DEFAULT_ROLES[name].name.lower()
    row = rf"(?m)^\| [^|]*`{name}[ `].* \| {role}\b[^|]*\|$"
    assert re.search(row, PAGES[ROOT / "docs/reference/commands.md"])


def test_every_example_of_a_command_parses():
    lines = "\n".join(fences("text", "sh"))
    # Two spaces set off a remark.
    in_comments = re.findall(r"(?m)^(?:@bot |/(?!\S*/))([\w-]+) ?(.*?)(?:  .*)?$", lines)
    in_shells = re.findall(r"(?m)^ *relbot ([\w-]+) ?(.*?)(?:  .*)?$", lines)
    assert in_comments
    assert in_shells
    for name, rest in in_comments:
        command = command_registry.find(name)
        command.parse(split(rest, command), "@bot")
    for name, rest in in_shells:
        COMMANDS[name].make_parser(click.Context(COMMANDS[name])).parse_args(shlex.split(rest))
