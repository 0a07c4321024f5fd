"""Check runs, commit statuses and workflow runs."""

from functools import partial

from tests.standin import ci_shapes
from tests.standin.routes.router import REPO, first, route
from tests.standin.server import ApiError


def existing_commit(repo, ref: str) -> str:
    is_head = any(pull.head == ref for pull in repo.pulls)  # most are, which spares a process
    if sha := ref if is_head else repo.find(f"{ref}^0"):
        return sha
    raise ApiError(422, f"No commit found for SHA: {ref}")


@route(f"GET {REPO}/commits/{{ref}}/check-runs", "checks=read")
def list_check_runs(request, ref):
    repo, sha = request.repo, existing_commit(request.repo, ref)
    jobs = [job for job in reversed(repo.check_runs) if job.suite.sha == sha]
    if request.call.query.get("filter", "latest") == "latest":
        jobs = [job for job in jobs if job.suite.jobs[job.key] is job]
    return {"total_count": len(jobs), "check_runs": request.page(jobs, partial(ci_shapes.check_run, repo))}


@route(f"GET {REPO}/commits/{{ref}}/statuses", "statuses=read")
def list_statuses(request, ref):
    repo, sha = request.repo, request.repo.find(ref)
    reports = [report for report in reversed(repo.statuses) if report.sha == sha]
    return request.page(reports, partial(ci_shapes.status, repo))


@route(f"POST {REPO}/statuses/{{sha}}", "statuses=write", role="write", status=201)
def create_status(request, sha):
    repo, data = request.repo, request.call.json
    said = (data.get("context", "default"), data["state"], data.get("description"))
    report = repo.status(
        existing_commit(repo, sha), *said, url=data.get("target_url"), by=request.token.login
    )
    return ci_shapes.status(repo, report)


@route(f"GET {REPO}/actions/runs", "actions=read")
def list_workflow_runs(request):
    repo, sha = request.repo, request.call.query.get("head_sha")
    runs = [suite for suite in reversed(repo.suites) if suite.workflow and sha in (None, suite.sha)]
    return {
        "total_count": len(runs),
        "workflow_runs": request.page(runs, partial(ci_shapes.workflow_run, repo)),
    }


@route(f"POST {REPO}/actions/runs/{{run_id}}/rerun-failed-jobs", "actions=write", role="write", status=201)
def rerun_failed_jobs(request, run_id):
    suite = first(suite for suite in request.repo.suites if suite.workflow and suite.run_id == run_id)
    request.repo.rerun(suite, suite.failed)
    return {}


@route(f"POST {REPO}/actions/jobs/{{job_id}}/rerun", "actions=write", role="write", status=201)
def rerun_job(request, job_id):
    job = first(job for job in request.repo.check_runs if job.suite.workflow and job.id == job_id)
    request.repo.rerun(job.suite, [job])
    return {}
