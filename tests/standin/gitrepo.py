"""Builds real git history quickly, in a bare repository or one with a work tree."""

import os
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

GIT_ENVIRONMENT = {
    "PATH": os.environ.get("PATH", os.defpath),
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_AUTHOR_NAME": "alice",
    "GIT_AUTHOR_EMAIL": "alice@example.com",
    "GIT_COMMITTER_NAME": "alice",
    "GIT_COMMITTER_EMAIL": "alice@example.com",
    "LC_ALL": "C.UTF-8",
}
_CONFIG = """\
[core]
\trepositoryformatversion = 0
\tbare = {bare}
\tfsync = none
[gc]
\tauto = 0
[receive]
\tautogc = false
[uploadpack]
\tallowFilter = true
\tallowAnySHA1InWant = true
"""


@dataclass(frozen=True)
class Gitlink:
    sha: str


@dataclass(frozen=True)
class Symlink:
    target: str


@dataclass(frozen=True)
class Executable:
    content: str | bytes


Files = Mapping[str, str | bytes | Gitlink | Symlink | Executable | None]
"""Paths and their new contents. None deletes."""

Date = datetime | str | None
"""A time, or ISO 8601 text (UTC unless it says). None is now."""


class GitError(Exception):
    pass


class GitRepo:
    """A repository on disk, created if it is missing. A work tree follows commits to its branch."""

    def __init__(self, path: Path | str, *, bare: bool = True, default_branch: str = "main") -> None:
        self.path = Path(path)
        self.bare = bare
        self.default_branch = default_branch
        self.git_dir = self.path if bare else self.path / ".git"
        if not (self.git_dir / "HEAD").exists():
            for folder in ("objects/pack", "objects/info", "refs/heads", "refs/tags"):
                (self.git_dir / folder).mkdir(parents=True)
            (self.git_dir / "HEAD").write_text(f"ref: refs/heads/{default_branch}\n")
            (self.git_dir / "config").write_text(_CONFIG.format(bare=str(bare).lower()))

    def now(self) -> datetime:
        return datetime.now(UTC)

    def run(
        self, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None, check: bool = True
    ) -> subprocess.CompletedProcess[bytes]:
        command = ["git", "-C", str(self.path), *arguments]
        done = subprocess.run(
            command, input=stdin, capture_output=True, env=GIT_ENVIRONMENT | dict(env or {})
        )
        if check and done.returncode:
            raise GitError(f"git {' '.join(arguments)}: {(done.stderr or done.stdout).decode()}")
        return done

    def git(self, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> str:
        """What the command prints, less the final newline."""
        return self.run(*arguments, stdin=stdin, env=env).stdout.decode(errors="replace").rstrip("\n")

    def commit(
        self,
        files: Files,
        message: str = "Change files",
        *,
        branch: str | None = None,
        author: str = "alice",
        date: Date = None,
        parents: Sequence[str] | None = None,
    ) -> str:
        """Add a commit, and return its SHA. A new branch starts from the default branch.

        `author` is a login or `Name <email>`. `parents` replaces the branch's tip: `[]` makes a root,
        and two make a merge, whose tree is the first one's with `files` applied.
        """
        branch = branch or self.default_branch
        if parents is None:
            tip = self.find(f"refs/heads/{branch}") or self.find(f"refs/heads/{self.default_branch}")
            parents = [tip] if tip else []
        who = self.signature(author, date)
        script = [
            f"commit refs/heads/{branch}\nmark :1\nauthor {who}\ncommitter {who}\n".encode(),
            _data(message if message.endswith("\n") else message + "\n"),
            *(
                f"{'merge' if n else 'from'} {self.sha(parent)}\n".encode()
                for n, parent in enumerate(parents)
            ),
            *(_file_change(path, content) for path, content in files.items()),
            b"\nget-mark :1\n",
        ]
        sha = self.git("fast-import", "--quiet", "--force", stdin=b"".join(script))
        self.refs_changed(author)
        self._update_work_tree(branch)
        return sha

    def tag(self, name: str, sha: str | None = None, *, annotated: bool = False, date: Date = None) -> str:
        """Create or move a tag, by default to the default branch's tip. Returns the commit."""
        commit = target = self.sha(sha)
        if annotated:
            tagger = self.signature("alice", date)
            text = f"object {commit}\ntype commit\ntag {name}\ntagger {tagger}\n\n{name}\n"
            target = self.git("mktag", stdin=text.encode())
        self.set_ref(f"refs/tags/{name}", target)
        return commit

    def create_branch(self, name: str, start: str | None = None) -> str:
        """Create or move a branch, by default to the default branch's tip."""
        sha = self.sha(start)
        self.set_ref(f"refs/heads/{name}", sha)
        self._update_work_tree(name)
        return sha

    def delete_branch(self, name: str) -> None:
        self.set_ref(f"refs/heads/{name}", None)

    def delete_tag(self, name: str) -> None:
        self.set_ref(f"refs/tags/{name}", None)

    def set_ref(self, ref: str, sha: str | None, by: str = "alice") -> None:
        self.git("update-ref", *((ref, sha) if sha else ("-d", ref)))
        self.refs_changed(by)

    def refs_changed(self, by: str) -> None:
        """Called after each change, for a subclass to react to."""

    def find(self, ref: str) -> str | None:
        """The commit that a ref or revision names, if any."""
        if len(ref) == 40 and all(digit in "0123456789abcdef" for digit in ref):
            return ref
        if ref.startswith("refs/heads/") and (loose := self.git_dir / ref).is_file():
            return loose.read_text().strip()
        found = self.run("rev-parse", "--quiet", "--verify", f"{ref}^{{commit}}", check=False)
        return found.stdout.decode().strip() or None

    def sha(self, ref: str | None = None) -> str:
        """The commit that a ref or revision names, by default the default branch's tip."""
        if sha := self.find(ref or f"refs/heads/{self.default_branch}"):
            return sha
        raise GitError(f"{self.path} has no {ref or self.default_branch}")

    def refs(self) -> dict[str, str]:
        """Every ref and its commit, with annotated tags peeled."""
        lines = self.git("for-each-ref", "--format=%(refname) %(objectname) %(*objectname)").splitlines()
        return {line.split()[0]: line.split()[-1] for line in lines}

    def branches(self) -> dict[str, str]:
        return self._refs_under("refs/heads/")

    def tags(self) -> dict[str, str]:
        return self._refs_under("refs/tags/")

    def read_bytes(self, path: str, ref: str | None = None) -> bytes:
        return self.run("cat-file", "blob", f"{ref or self.default_branch}:{path}").stdout

    def read(self, path: str, ref: str | None = None) -> str:
        return self.read_bytes(path, ref).decode()

    def gitlink(self, path: str, ref: str | None = None) -> str:
        """The commit that a submodule is pinned to."""
        return self.git("rev-parse", f"{ref or self.default_branch}:{path}")

    def message(self, ref: str | None = None) -> str:
        return self.git("log", "-1", "--format=%B", ref or self.default_branch, "--")

    def changed_files(self, ref: str, since: str | None = None) -> list[str]:
        """The paths that differ from `since`, by default the first parent."""
        return self.git("diff", "--name-only", "-z", since or f"{ref}^", ref, "--").split("\0")[:-1]

    def is_ancestor(self, older: str, newer: str) -> bool:
        return self.run("merge-base", "--is-ancestor", older, newer, check=False).returncode == 0

    def signature(self, who: str, date: Date = None) -> str:
        moment = datetime.fromisoformat(date) if isinstance(date, str) else date or self.now()
        moment = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
        identity = who if "<" in who else f"{who} <{who}@example.com>"
        return f"{identity} {int(moment.timestamp())} {moment:%z}"

    def _refs_under(self, prefix: str) -> dict[str, str]:
        return {ref.removeprefix(prefix): sha for ref, sha in self.refs().items() if ref.startswith(prefix)}

    def _update_work_tree(self, branch: str) -> None:
        if not self.bare and (self.git_dir / "HEAD").read_text().strip() == f"ref: refs/heads/{branch}":
            self.git("reset", "--quiet", "--hard")


def _data(content: str | bytes) -> bytes:
    raw = content.encode() if isinstance(content, str) else content
    return b"data %d\n%b\n" % (len(raw), raw)


def _file_change(path: str, content: str | bytes | Gitlink | Symlink | Executable | None) -> bytes:
    quoted = '"' + "".join(f"\\{byte:03o}" for byte in os.fsencode(path)) + '"'
    match content:
        case None:
            return f"D {quoted}\n".encode()
        case Gitlink(sha):
            return f"M 160000 {sha} {quoted}\n".encode()
        case Symlink(target):
            return f"M 120000 inline {quoted}\n".encode() + _data(target)
        case Executable(script):
            return f"M 100755 inline {quoted}\n".encode() + _data(script)
    return f"M 100644 inline {quoted}\n".encode() + _data(content)
