"""Where a repository is served, and what can be asked of it with no mirror."""

import re
from collections.abc import Callable
from dataclasses import field
from pathlib import Path
from urllib.parse import urlsplit

from bot.core.errors import Failed, Outage, RelbotError
from bot.core.frozen import frozen
from bot.core.markdown import clip, code
from bot.core.redact import basic_credentials, redact
from bot.core.waiting import waiting_on
from bot.git.runner import TIME_LIMIT, Damaged, DiskFull, GitOutput, GitRunner, failure

_LISTING_TIME_LIMIT = 120.0


@frozen
class Remote:
    url: str
    token: Callable[[], str] | None = field(default=None, repr=False)
    time_limit: float = TIME_LIMIT
    hides_path: bool = False  # replies on GitHub must not show the server's folders

    @property
    def shown(self) -> str:
        is_hidden = self.hides_path and self.url.startswith(("/", "file:"))
        return Path(self.url.removesuffix("/.git")).name if is_hidden else redact(self.url)

    def settings(self) -> dict[str, str]:
        """Git's settings for reaching it as `origin`. The token goes to this server alone."""
        settings = {"remote.origin.url": self.url}
        if self.token and self.url.startswith("http"):
            server = urlsplit(self.url)
            header = f"Authorization: Basic {basic_credentials(self.token())}"
            settings[f"http.{server.scheme}://{server.netloc}/.extraHeader"] = header
            settings["credential.helper"] = ""
        return settings

    def list_refs(self, *options: str, patterns: tuple[str, ...] = ()) -> dict[str, str]:
        """Commits by full ref, annotated tags peeled. `options` are `--tags` and `--heads`."""
        run = GitRunner(Path("/"), self.settings(), min(self.time_limit, _LISTING_TIME_LIMIT))
        with waiting_on(self.shown):
            try:
                rows = run("ls-remote", *options, "origin", *patterns).rows
            except Failed as error:
                raise self.explained(error) from None
        # A peeled line follows its tag's, and so replaces it.
        return {ref.removesuffix("^{}"): sha for sha, ref in rows}

    def rewritten_url(self) -> str:
        """The URL after git's `insteadOf` rules."""
        return GitRunner(Path("/"), {"remote.origin.url": self.url})("ls-remote", "--get-url", "origin").text

    def explained(self, error: RelbotError) -> RelbotError:
        if isinstance(error, Damaged | DiskFull):
            return error
        if not isinstance(error, Outage) and re.search(
            "could not read Username|Authentication failed|not found|does not appear to be", str(error)
        ):
            return Failed(f"Cannot read {code(self.shown)}: it does not exist, or needs other credentials.")
        kind = Outage if isinstance(error, Outage) else Failed
        cause = str(error).replace(self.url.removeprefix("file://"), self.shown) if self.hides_path else error
        return kind(f"Cannot read {code(self.shown)}. {cause}")


class PushDenied(Failed):
    """The server does not let the bot write there."""


def push_failure(ref: str, result: GitOutput) -> RelbotError:
    said = f"{result.errors}\n{result.text}"
    refused = f"GitHub refused my push to {code(ref.split('/', 2)[-1])}"
    if re.search("refusing to allow .* workflow", said):
        return PushDenied(f"{refused}: it changes workflow files, which needs the Workflows permission.")
    if re.search("GH006|GH013|protected branch", said):
        return PushDenied(f"{refused}: a branch protection or ruleset forbids it.")
    if re.search("denied|error: 40[13]|could not read Username|Authentication failed", said):
        return PushDenied(f"{refused}: my credentials may not write there.")
    if rejected := re.search(r"\[remote rejected\] (.*)", said):
        is_passing = re.search(r"Internal Server Error|\(failure\)|due to timeout", rejected[1])
        return (Outage if is_passing else PushDenied)(f"{refused}: {code(clip(rejected[1], 300))}")
    return failure("push", result)
