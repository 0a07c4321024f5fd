"""GitHub throttles anonymous git, so a public upstream gets the token, and a private one still does not."""

from urllib.parse import urljoin

import pytest

from bot.config import SourceConfig
from bot.core.errors import Failed, Outage
from bot.core.model import Request
from bot.git.remote import Remote
from tests.standin import faults


@pytest.fixture
def upstream(github, small):
    return github.create_repo("vendor/tool", {"a": "a\n"})


def remote(bot, url):
    with bot.services.open("acme/torchlet", Request("test", "event")) as ctx:
        return ctx.sources.git(SourceConfig(git=url)).upstream.remote


def list_refs(bot, url):
    return remote(bot, url).list_refs("--heads")


@pytest.mark.parametrize("status", [401, 403])
def test_a_public_upstream_is_read_despite_the_throttle(bot, github, upstream, status):
    github.before("/info/refs|upload-pack", faults.anonymous_git_throttle(status), times=None)

    assert list_refs(bot, upstream.clone_url) == {"refs/heads/main": upstream.sha("main")}


@pytest.mark.parametrize("path", ["vendor/secret", "vendor/secret.git/", "vendor/tool/../secret"])
def test_a_private_repository_that_the_bot_can_read_stays_closed(bot, github, upstream, path):
    github.create_repo("vendor/secret", {"a": "a\n"}, private=True)

    with pytest.raises(Failed, match="needs other credentials"):
        list_refs(bot, f"{github.url}/{path}")
    assert not any("authorization" in call.headers for call in github.git_requests)


def test_another_server_gets_no_token(bot, github, upstream, index):
    assert remote(bot, urljoin(index.url, "/vendor/tool")).token is None


@pytest.mark.parametrize(("request_line", "status"), [("/info/refs", 403), ("POST .*upload-pack", 401)])
def test_without_a_token_the_throttle_is_an_outage(github, upstream, request_line, status):
    github.before(request_line, faults.anonymous_git_throttle(status), times=None)

    with pytest.raises(Outage, match="limiting"):
        Remote(upstream.clone_url).list_refs("--heads")
