"""Reading a pin's configuration, and matching its paths."""

import pytest

from bot.core import globs
from bot.pins import PinConfigError, describe, parse_pin


@pytest.mark.parametrize(
    ("config", "key", "message"),
    [
        ({"requirment": "a", "package": "b"}, "requirment", "Did you mean `requirement`?"),
        ({"package": "b"}, "package", "needs one of `submodule`"),
        ({"file": "a", "image": "b"}, "image", "one kind"),
        ({"requirement": "a", "pakage": "b"}, "pakage", "Did you mean `package`?"),
        ({"requirement": "a", "name": "b"}, "name", "It takes `package`"),
        ({"requirement": "a"}, "requirement", "needs `package`"),
        ({"requirement": "a", "package": "b==1"}, "package", "name alone"),
        ({"variable": "a", "name": "$V"}, "name", "name alone"),
        ({"image": "a", "name": "python:3"}, "name", "without a tag"),
        ({"action": "a", "name": "a/b@v1"}, "name", "OWNER/REPO"),
        ({"key": "a", "at": "a[b"}, "at", "not an address"),
        ({"regex": "a", "pattern": "("}, "pattern", "not a regular expression"),
        ({"regex": "a", "pattern": "(1)"}, "pattern", "(?P<value>...)"),
        ({"regex": "a", "pattern": "(?P<value>(a{9999}){9999})"}, "pattern", "too large"),
        ({"file": "a", "value": {"tag": ""}}, "value", 'Quote the text: `value: "{tag}"`'),
        ({"file": "a", "value": "{verison}"}, "value", "Did you mean `{version}`?"),
        ({"file": "a", "value": "v{*}"}, "value", "no placeholder"),
        ({"file": "a", "where": ["x"]}, "where", "one piece of text"),
        ({"file": "a", "value": "{sha256}"}, "value", "needs `of:`"),
        ({"file": "a", "of": "https://x.test"}, "of", "has no `{sha256}`"),
        ({"file": "a", "value": "{sha256}", "of": "a.zip"}, "of", "not a URL"),
        ({"file": "a", "value": "{sha256}", "of": "https://x.test/{*}"}, "of", "cannot be used"),
        ({"submodule": "a", "value": "{tag}"}, "value", "always `{sha}`"),
        ({"file": []}, "file", "a path, a glob or a list"),
        ({"file": "a/../../b"}, "file", "not inside the repository"),
        ({"file": ["a", "/etc/b"]}, "file", "not inside the repository"),
        ({"file": ".git/config"}, "file", "not inside the repository"),
        ({"file": "a\\b"}, "file", "separate folders with `/`"),
    ],
)
def test_mistakes_name_their_key_and_cause(config, key, message):
    with pytest.raises(PinConfigError) as caught:
        parse_pin(config)
    assert caught.value.key == key
    assert message in str(caught.value)


def test_a_pin_describes_itself_as_configured():
    pin = parse_pin({"image": ["./a", "b/*"], "name": "python", "value": "{version}-{*}"})
    assert describe(pin) == '{image: [a, b/*], name: python, value: "{version}-{*}"}'
    assert pin.placeholders == {"version", "*"}
    assert describe(parse_pin({"submodule": "lib/a/"})) == "{submodule: lib/a}"


@pytest.mark.parametrize(
    ("pattern", "yes", "no"),
    [
        ("*.txt", ["a.txt", ".a.txt"], ["d/a.txt", "a.TXT"]),
        ("**/a.txt", ["a.txt", "d/e/a.txt"], ["da.txt"]),
        ("d/**/x/*.y?l", ["d/x/a.yml", "d/x/e/x/a.yml"], ["d/x/e/a.yml", "x/a.yml"]),
        ("d/**", ["d/a", "d/e/a"], ["d", "de/a"]),
        ("**", ["a", "d/a"], []),
        ("p/[id].ts", ["p/[id].ts", "p/i.ts"], ["p/id.ts"]),
    ],
)
def test_globs(pattern, yes, no):
    assert globs.is_glob(pattern)
    assert [path for path in yes + no if globs.matches(pattern, path)] == yes


@pytest.mark.parametrize(("pattern", "prefix"), [("a/b.txt", "a/b.txt"), ("a/b/c*/d", "a/b"), ("**/a", "")])
def test_static_prefix(pattern, prefix):
    assert globs.static_prefix(pattern) == prefix
