"""Short ways to find and bump a pin in one file."""

from bot.pins import find, parse_pin, rewrite

SHA, NEW_SHA = "1a2b3c4d" * 5, "f0e1d2c3" * 5
SUM, NEW_SUM, OTHER_SUM = "a1" * 32, "b2" * 32, "c3" * 32


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


def matches(config, content, opaque=False):
    pin = parse_pin(config)
    return find(pin, pin.paths[0], as_bytes(content), opaque=opaque)


def found(config, content, opaque=False):
    return [match.text for match in matches(config, content, opaque)]


def bump(config, content, version=None, *, opaque=False, hashes=(), **values):
    pin = parse_pin(config)
    values |= {"version": version} if version else {}
    seen = matches(config, content, opaque)
    assert seen, "the pin matched nothing"
    return rewrite(pin, pin.paths[0], as_bytes(content), seen, values, hashes=hashes, opaque=opaque)


def bumped(config, content, version=None, **more):
    return bump(config, content, version, **more).data.decode()
