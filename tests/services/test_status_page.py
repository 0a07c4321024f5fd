"""The status page in a browser. `RELBOT_SCREENSHOT=docs/operations/status-page.png` keeps its picture."""

import os
import shutil
import subprocess
import threading
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

import pytest
from bs4 import BeautifulSoup
from werkzeug.serving import make_server

from bot.core.model import Change, Finding, Outcome, Status
from bot.jobs.history import JobHistory
from tests.jobs.samples import command_job, open_queue
from tests.web.seeded import PASSWORD, PULL, seed, service

pytestmark = pytest.mark.services


@pytest.fixture
def queue(tmp_path):
    with closing(open_queue(tmp_path)) as queue:
        yield queue


@pytest.fixture
def browse(queue, tmp_path):
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "Chromium is not installed (apt-get install chromium)."
    server = make_server("127.0.0.1", 0, service(queue, tmp_path), threaded=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()

    def browse(*options):
        command = [
            chromium,
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--disable-sync",
        ]
        command += ["--disable-background-networking", "--disable-component-update"]
        command += ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]
        command += [f"--user-data-dir={tmp_path / 'profile'}", "--dump-dom", *options]
        if os.geteuid() == 0:
            command.append("--no-sandbox")
        url = f"http://anyone:{quote(PASSWORD)}@127.0.0.1:{server.port}/"
        shown = subprocess.run([*command, url], capture_output=True, text=True, check=True, timeout=120)
        return BeautifulSoup(shown.stdout, "html.parser")

    yield browse
    server.shutdown()


def rows(element):
    return [
        [" ".join(cell.text.split()) for cell in row.select("th, td")] for row in element.select("tbody tr")
    ]


def test_the_page_shows_jobs_and_dependencies(browse, queue, tmp_path):
    seed(queue)
    picture = Path(os.environ.get("RELBOT_SCREENSHOT", tmp_path / "page.png")).absolute()
    page = browse(f"--screenshot={picture}", "--window-size=1240,800", "--hide-scrollbars")

    jobs = [row[1:] for row in rows(page.select_one(".jobs"))]
    assert [job[3] for job in jobs] == ["delayed", "done", "done", "invalid", "failed"]
    command = "bump nccl 2.17.1 Opened #42: Bump nccl to 2.17.1."
    assert jobs[2] == ["acme/torchlet#41", "ada", command, "done", "1.8 s", "Pull request"]
    assert [link["href"] for link in page("a", string="Pull request")] == [PULL.format(43), PULL.format(42)]
    checked, unchecked = map(rows, page.select(".repositories section"))
    assert checked[1] == ["nccl", "2.17.1, newest 2.18.1", "behind"]
    assert unchecked[0] == ["nccl", "", "unchecked"]
    assert picture.read_bytes().startswith(b"\x89PNG")


def test_what_people_typed_stays_text(browse, queue):
    markup = "<script>document.title='ran'</script><img src=x> [a](javascript:alert(1)) ![b](x.png)"
    job = command_job(1, f"check {markup}", author=markup)
    job = replace(job, id=f'">{markup}', work=replace(job.work, url="javascript:alert(1)"))
    change = Change("branch", "main", None, "", "", url="javascript:alert(1)")
    outcome = Outcome(Status.FAILED, markup, (change,), findings=(Finding(markup, "fail", markup),))
    JobHistory(queue.database).record(job, outcome, 1)

    page = browse()
    assert page.title.text == "relbot status"
    assert page.select("script, img, a[href^=javascript]") == []
    assert page.select_one(".command").text == f"check {markup}"
