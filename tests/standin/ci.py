"""Check runs, the workflow runs that hold them, and commit statuses."""

from dataclasses import dataclass, field
from datetime import datetime

from tests.standin import ci_shapes
from tests.standin.server import ApiError, invalid

_PASSING = {"success", "neutral", "skipped"}
_UNFINISHED = {"queued", "in_progress", "waiting", "requested", "pending"}


@dataclass(eq=False)
class Suite:
    """The check runs of one workflow run or, with no workflow, of another App."""

    id: int
    run_id: int
    sha: str
    workflow: str | None
    ref: str | None
    app: str
    created_at: datetime
    event: str = "push"
    file: str | None = None  # under .github/workflows; by default named after the workflow
    run_name: str | None = None
    attempt: int = 1
    jobs: dict[str, "CheckRun"] = field(default_factory=dict)  # the latest attempt of each

    @property
    def failed(self) -> list["CheckRun"]:
        return [job for job in self.jobs.values() if job.conclusion not in {None, *_PASSING}]

    @property
    def conclusion(self) -> str | None:
        if any(job.conclusion is None for job in self.jobs.values()):
            return None
        return "failure" if self.failed else "success"


@dataclass(eq=False)
class CheckRun:
    id: int
    suite: Suite = field(repr=False)
    name: str
    started_at: datetime
    key: str  # tells it from a twin of the same name
    status: str = "queued"
    conclusion: str | None = None
    title: str | None = None
    summary: str | None = None
    completed_at: datetime | None = None


@dataclass(frozen=True)
class CommitStatus:
    id: int
    sha: str
    context: str
    state: str
    description: str | None
    url: str | None
    author: str
    created_at: datetime


class Ci:
    """The part of a Repo that CI reports to."""

    def __init__(self) -> None:
        self.suites: list[Suite] = []
        self.check_runs: list[CheckRun] = []
        self.statuses: list[CommitStatus] = []
        self.reruns: list[str] = []  # the names of jobs that were run again

    def check(
        self,
        sha: str,
        name: str,
        conclusion: str | None = "success",
        *,
        workflow: str | None = "CI",
        ref: str | None = None,
        app: str = "github-actions",
        title: str | None = None,
        summary: str | None = None,
        event: str | None = None,
        file: str | None = None,
        run_name: str | None = None,
        twin: int = 0,
        new_run: bool = False,
    ) -> CheckRun:
        """Report on the job's unfinished attempt, or else add an attempt.

        `conclusion` may be a status instead (queued, waiting...); None is in_progress. `ref` is the branch
        or tag that started the workflow. Only the App `github-actions` has workflow runs. Each `event`
        and `file` has a run of its own. `twin` numbers the jobs of one run that share a name.
        """
        with self.github.lock:
            workflow = workflow if app == "github-actions" else None
            suite = self._suite(self.sha(sha), workflow, ref, app, event, file, new_run)
            suite.run_name = run_name or suite.run_name
            key = f"{name} #{twin}" if twin else name
            job = suite.jobs.get(key)
            is_new = not job or job.conclusion is not None
            job = self._start(suite, name, key) if is_new else job
            tries = sum((each.suite, each.key) == (suite, key) for each in self.check_runs)
            suite.attempt = max(suite.attempt, tries)
            job.title, job.summary = title, summary
            if conclusion is None or conclusion in _UNFINISHED:
                job.status = conclusion or "in_progress"
            else:
                job.status, job.conclusion, job.completed_at = "completed", conclusion, self.now()
            if job.conclusion or is_new:
                self._announce_check(job)
        return job

    def status(
        self,
        sha: str,
        context: str,
        state: str = "success",
        description=None,
        *,
        url=None,
        by: str = "ci-service",
    ) -> CommitStatus:
        if description and len(description) > 140:
            raise invalid("Status", "description is too long (maximum is 140 characters)", "description")
        if description and max(map(ord, description)) > 0xFFFF:
            raise invalid("Status", "description doesn't accept 4-byte Unicode", "description")
        status = CommitStatus(
            self.github.next_id(), self.sha(sha), context, state, description, url, by, self.now()
        )
        self.statuses.append(status)
        self.github.emit(self, "status", by, **ci_shapes.status_event(self, status))
        return status

    def latest_status(self, sha: str, context: str) -> CommitStatus | None:
        return next((s for s in reversed(self.statuses) if (s.sha, s.context) == (sha, context)), None)

    def passed(self, sha: str, name: str) -> bool:
        results = [job.conclusion for job in self.check_runs if (job.suite.sha, job.name) == (sha, name)][-1:]
        if status := self.latest_status(sha, name):
            results.append(status.state)
        return bool(results) and _PASSING.issuperset(results)

    def rerun(self, suite: Suite, jobs: list[CheckRun]) -> None:
        if suite.conclusion is None:
            raise ApiError(403, "This workflow is already running")
        if not jobs:
            raise ApiError(403, "This workflow run cannot be retried")
        if any(suite.jobs[job.key] is not job for job in jobs):
            raise ApiError(403, "Only jobs from the current attempt can be re-run")
        suite.attempt += 1
        for job in jobs:
            self.reruns.append(job.name)
            self._announce_check(self._start(suite, job.name, job.key))

    def _suite(self, sha: str, workflow, ref, app: str, event, file, new_run: bool) -> Suite:
        for suite in () if new_run else reversed(self.suites):
            is_same = (suite.sha, suite.workflow, suite.app, suite.file) == (sha, workflow, app, file)
            if is_same and ref in (None, suite.ref) and event in (None, suite.event):
                return suite
        ids = self.github.next_id(), self.github.next_id()
        self.suites.append(Suite(*ids, sha, workflow, ref, app, self.now(), event or "push", file))
        return self.suites[-1]

    def _start(self, suite: Suite, name: str, key: str) -> CheckRun:
        job = suite.jobs[key] = CheckRun(self.github.next_id(), suite, name, self.now(), key)
        self.check_runs.append(job)
        return job

    def _announce_check(self, job: CheckRun) -> None:
        shape = ci_shapes.check_run(self, job)
        if job.status in {"waiting", "requested"}:  # the webhook's schema knows fewer states than REST's
            shape["status"] = "queued"
        action = "completed" if job.conclusion else "created"
        self.github.emit(self, "check_run", f"{job.suite.app}[bot]", action=action, check_run=shape)
