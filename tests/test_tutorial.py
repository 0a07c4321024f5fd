"""Runs the tutorial's commands and the README's first example, and compares what they print."""

import doctest
import os
import subprocess
import sys
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[1]
END_OF_STEP = "--- end of step ---"


def blocks(page):
    tokens = MarkdownIt().parse((ROOT / page).read_text())
    return [(token.info, token.content) for token in tokens if token.type == "fence"]


def tutorial_steps():
    """Each `sh` block, with the `text` block that follows it. A step with none must print nothing."""
    found = blocks("docs/guides/tutorial.md")
    return [
        (commands, output if next_language == "text" else "")
        for (language, commands), (next_language, output) in zip(found, [*found[1:], ("", "")], strict=True)
        if language == "sh"
    ]


def run(scripts, folder):
    """Run the scripts in one shell, as a reader with no git settings would, and return what each printed."""
    home, work = folder / "home", folder / "work"
    home.mkdir()
    work.mkdir()
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        ["bash", "-e", "-c", "".join(f"{script}\necho '{END_OF_STEP}'\n" for script in scripts)],
        cwd=work,
        env={"PATH": path, "HOME": str(home), "PYTHONPATH": str(ROOT), "GIT_CONFIG_NOSYSTEM": "1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stdout
    return done.stdout.split(f"{END_OF_STEP}\n")[:-1]


def test_each_step_of_the_tutorial_prints_what_the_page_shows(tmp_path):
    steps = tutorial_steps()
    assert any(shown for _, shown in steps)
    printed = run([commands for commands, _ in steps], tmp_path)
    for (commands, shown), output in zip(steps, printed, strict=True):
        assert doctest.OutputChecker().check_output(shown, output, doctest.ELLIPSIS), f"{commands}\n{output}"


def test_the_readmes_configuration_gives_the_pull_request_that_it_shows(tmp_path):
    (_, config), (_, shown), *_ = blocks("README.md")
    (library, _), (project, _), *_ = tutorial_steps()
    bump = f"mkdir .github\ncat > .github/relbot.yaml <<END\n{config}END\nrelbot bump codec"
    *_, output = run([library, project, bump], tmp_path)
    assert [line for line in shown.splitlines() if line not in output] == []
