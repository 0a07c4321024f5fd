"""What people ask of one repository in the soak, and what each of them must get. Any order will do."""

from collections import Counter
from functools import cache

from tests.features.merge.merging import approved, endings
from tests.features.release.releasing import release_2_1
from tests.harness import Bot
from tests.sample import ROLES

TOOLS = [f"tool{letter}" for letter in "abcdefgh"]
CONFIG = {
    "labels": {"bump": ["dependencies"], "revert": ["ci-no-td"]},
    "ciflow": {"allowed": ["trunk"]},
    "dependencies": {name: {"pins": [{"file": f"{name}.txt"}], "ciflow": ["trunk"]} for name in TOOLS},
}
RELEASE = "release/2.1"


class Errand:
    """One command. `says` is part of the reply that it must get."""

    def __init__(self, thread, text, says):
        self.thread, self.repo, self.text, self.says = thread, thread.repo, text, says
        self.comments = []

    def __repr__(self):
        return f"{self.repo.name}#{self.thread.number} `{self.text}`: {self.thread.replies}"

    def ask(self):
        self.comments.append(self.thread.comment("alice", f"@bot {self.text}"))
        return self.comments[-1]

    @property
    def reply(self):
        return next(iter(Bot.replies_to(self.thread, self.comments[-1])), None)

    def follow_up(self):
        """What people and CI do once the bot has answered. It may be called any number of times."""

    @property
    def is_done(self):
        return self.reply is not None

    def verify(self):
        counts = [len(Bot.replies_to(self.thread, comment)) for comment in self.comments]
        assert counts == [1] * len(self.comments)
        assert self.says in self.reply


@cache
def _files(pull):
    return pull.changed_files()


class Proposal(Errand):
    """A command that must end in one PR of one commit, which gives `path` that content."""

    def __init__(self, thread, text, path, content, *, base="main", labels=(), says="Opened"):
        super().__init__(thread, text, says)
        self.path, self.content, self.base, self.labels = path, content, base, list(labels)

    def proposed(self):
        own = [pull for pull in self.repo.pulls if pull.author == self.repo.github.bot_login]
        (pull,) = [pull for pull in own if pull.base == self.base and self.path in _files(pull)]
        return pull

    def verify(self):
        super().verify()
        pull = self.proposed()
        assert (pull.open, len(pull.commits()), pull.read(self.path)) == (True, 1, self.content)
        assert sorted(pull.labels) == self.labels
        assert [event.name for event in pull.events].count("head_ref_force_pushed") == 0
        started = [(name, sha) for name, sha in self.repo.ci_tags if name.endswith(f"/{pull.number}")]
        assert started == [(f"{name}/{pull.number}", pull.head) for name in self.labels if "ciflow" in name]


def pick(pull, path, says="Opened", kind=Proposal):
    text = f"cherry-pick --onto {RELEASE} -c regression --fixes #1"
    return kind(pull, text, path, "new\n", base=RELEASE, says=says)


class WaitingPick(Proposal):
    def follow_up(self):
        if self.thread.open:
            self.thread.land()

    @property
    def is_done(self):
        return bool(self._notices())

    def verify(self):
        super().verify()
        (notice,) = self._notices()
        assert f"Opened [#{self.proposed().number}]" in notice

    def _notices(self):
        return [body for body in self.thread.replies if "About the cherry-pick" in body]


class Merge(Errand):
    def __init__(self, pull, text="merge", *, waits=False):
        super().__init__(pull, text, "I will merge" if waits else "Merged")
        self.waits = waits

    def follow_up(self):
        if "reached me late" in self.reply:  # the sweep found it, and never starts a merge
            assert not self.thread.merged
            self.ask()
        elif not self.repo.passed(self.thread.head, "test"):
            self.repo.check(self.thread.head, "test")

    @property
    def is_done(self):
        return self.reply is not None and self.thread.merged and not self.thread.labels

    def verify(self):
        super().verify()
        pull = self.thread
        subjects = self.repo.git("log", "--format=%s", "main").splitlines()
        assert sum(subject.endswith(f"(#{pull.number})") for subject in subjects) == 1
        assert len(endings(pull)) == self.waits
        assert [event.name for event in pull.events].count("head_ref_force_pushed") == ("-r" in self.text)


class Label(Errand):
    def verify(self):
        super().verify()
        assert [(event.name, event.label) for event in self.thread.events] == [("labeled", "bug")]


class Rebase(Errand):
    def verify(self):
        super().verify()
        assert [event.name for event in self.thread.events] == ["head_ref_force_pushed"]
        assert self.thread.read("trunk.txt") == "new\n"


def prepare(github, name):
    """A repository and its 25 errands, of which 22 write."""
    files = {f"{tool}.txt": "1.0\n" for tool in TOOLS} | {f"{number}.py": "old\n" for number in range(7)}
    repo = release_2_1(github.create_repo(name, files))
    for login, role in ROLES.items():
        repo.grant(login, role)
    repo.ci_tags.clear()
    repo.create_labels("bug")
    repo.protect("main", checks=["test"])
    chat = repo.open_issue("alice", "Chat", "")
    changes = [repo.open_pull("bob", {f"{number}.py": "new\n"}, f"Fix {number}") for number in range(7)]
    labels = ["ciflow/trunk", "dependencies"]
    errands = [
        *(Proposal(chat, f"bump {tool} 1.1", f"{tool}.txt", "1.1\n", labels=labels) for tool in TOOLS),
        *(Proposal(changes[at], "revert", f"{at}.py", "old\n", labels=["ci-no-td"]) for at in range(4)),
        *(pick(changes[at], f"{at}.py") for at in (4, 5)),
        pick(changes[6], "6.py", "once it lands", WaitingPick),
        *(Merge(approved(repo)) for _ in range(2)),
        Merge(approved(repo, None), waits=True),
        Merge(approved(repo), "merge -r", waits=True),
        Rebase(approved(repo), "rebase", "Rebased"),
        *(Label(repo.open_issue("alice", "A bug", ""), "label bug", "`bug`") for _ in range(2)),
        Errand(chat, "help", "cherry-pick"),
        Errand(chat, "status", TOOLS[0]),
        Errand(changes[0], "where", "main"),
    ]
    for change in changes[:6]:
        change.land()
    repo.commit({"trunk.txt": "new\n"})
    return errands


def verify_nothing_else(repo, errands):
    """No PR, branch, tag or comment of the bot's beyond those that were asked for."""
    own = [pull for pull in repo.pulls if pull.author == repo.github.bot_login]
    assert len(own) == sum(isinstance(errand, Proposal) for errand in errands)
    assert {name for name in repo.branches() if name.startswith("relbot/")} == {pull.branch for pull in own}
    assert {name: sha for name, sha in repo.tags().items() if "ciflow" in name} == dict(repo.ci_tags)
    assert len(repo.ci_tags) == len(TOOLS)
    said = Counter((each.number, body.partition("\n")[0]) for each in repo.threads for body in each.replies)
    assert [tag for tag, times in said.items() if times > 1] == []
