"""Lets people act in the sample project, and shows what the bot does about it."""

import re
import time
from collections.abc import Callable
from typing import TypeVar

from rich.console import Console, Group
from rich.markdown import Markdown
from rich.panel import Panel
from rich.syntax import Syntax
from rich.text import Text

from bot.core.markers import without_markers
from tests.index import PackageIndex
from tests.sample import Sample
from tests.standin import Issue, Pull

T = TypeVar("T")
_PATIENCE_SECONDS = 60


class Stage:
    def __init__(self, project: Sample, index: PackageIndex) -> None:
        self.project = project
        self.repo = project.repo
        self.index = index
        self._console = Console(highlight=False)

    def begin(self, title: str) -> None:
        self._console.print()
        self._console.rule(Text(title, "bold"))

    def narrate(self, text: str) -> None:
        self._console.print(Text(f"\n{text}", "italic"))

    def until(self, look: Callable[[], T | None]) -> T:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not (seen := look()):
            if time.monotonic() > deadline:
                raise TimeoutError("the bot did not do what this scene waits for")
            time.sleep(0.02)
        return seen

    def ask(self, login: str, thread: Issue, command: str) -> None:
        self._console.print(Text.assemble(f"\n{login} on #{thread.number}: ", (command, "bold cyan")))
        comment = thread.comment(login, command)
        self.show_comment(thread, f"relbot:reply issue_comment-{comment.id} ")

    def show_comment(self, thread: Issue, holding: str) -> None:
        """Waits for the bot's comment that holds this text."""
        body = self.until(lambda: next((body for body in thread.replies if holding in body), None))
        self._console.print(Panel(_markdown(body), title=f"relbot on #{thread.number}", title_align="left"))

    def show_issue(self, issue: Issue) -> None:
        title = Text(f"#{issue.number} {issue.title}")
        self._console.print(
            Panel(_markdown(issue.body), title=title, title_align="left", border_style="green")
        )

    def pull_from(self, branch: str) -> Pull:
        return self.until(
            lambda: next((pull for pull in self.repo.open_pulls if pull.branch == branch), None)
        )

    def show_pull(self, pull: Pull, *, with_body: bool = True) -> None:
        tags = [name for name in self.repo.tags() if name.endswith(f"/{pull.number}")]
        facts = {"Branch": [pull.branch], "Labels": pull.labels, "Reviewers": pull.reviewers, "Tags": tags}
        header = Text("\n".join(f"{name}: {', '.join(values)}" for name, values in facts.items() if values))
        diff = self.repo.git("diff", "-U0", f"{pull.base}...{pull.head}").splitlines()
        changed = "\n".join(line for line in diff if re.match(r"\+\+\+ |[-+](?!--)", line))
        parts = [header, *(["", _markdown(pull.body)] if with_body else []), ""]
        content = Group(*parts, Syntax(changed, "diff", theme="ansi_dark", word_wrap=True))
        title = Text(f"#{pull.number} {pull.title}")
        self._console.print(Panel(content, title=title, title_align="left", border_style="green"))


def _markdown(body: str) -> Markdown:
    text = re.sub(r"<details><summary>(.*?)</summary>", r"\1:", without_markers(body)).replace(
        "</details>", ""
    )
    return Markdown(text, inline_code_theme="ansi_dark", code_theme="ansi_dark")
