"""`audit` and `audit --fix` on a clone."""

import json
import zipfile

import pytest

from tests.advisories import record, write_records
from tests.loopback import Reply
from tests.standin import Gitlink, GitRepo

PIN = {"source": {"pypi": "imagelib"}, "pins": [{"requirement": "requirements.txt", "package": "imagelib"}]}


@pytest.fixture
def configure(terminal, osv):
    def write(advisories=(), **keys):
        terminal.configure(advisories={"source": osv.root, **dict(advisories)}, **keys)

    write()
    return write


@pytest.fixture
def pinned(clone, configure):
    clone.commit({"requirements.txt": "imagelib==8.1.0\n"})


def proposed(clone, answer, path="requirements.txt"):
    return {change["base"]: clone.read(path, change["commit"]).strip() for change in answer["changes"]}


def test_one_row_has_every_supported_branch_and_the_releases(clone, terminal, configure, with_releases, osv):
    with_releases(clone)
    answer = terminal("audit")
    assert answer["status"] == "refused"
    assert "| `main` | `release/1.2` | `release/1.1` | Shipped in |" in answer["message"]
    assert (
        "| `GHSA-aaaa-bbbb-cccc`, `CVE-2099-0001` | high (7.5) | `imagelib` | `8.1.1` → `8.2.0` "
        "| `8.1.0` → `8.2.0` | `8.0.0` → `8.0.2` | `v1.2.0`, `v1.1.0` and `v1.0.0` |"
    ) in answer["message"]
    assert [(each["rule"], each["result"]) for each in answer["findings"]] == [
        ("GHSA-aaaa-bbbb-cccc", "fail")
    ]
    assert len(osv.batches) == 1


def test_each_branch_gets_its_own_smallest_fix(clone, terminal, configure, with_releases):
    with_releases(clone)
    configure(defaults={"cooldown_days": 3650, "max_step": "none"}, max_open_prs=0)
    answer = terminal("audit", "--fix", "pysec-2099-1")
    assert (answer["status"], answer["verdict"]) == ("done", "manager-call")
    assert proposed(clone, answer) == {
        "main": "imagelib==8.2.0",
        "release/1.2": "imagelib==8.2.0",
        "release/1.1": "imagelib==8.0.2",
    }
    assert "For 1.1.1 it is `eligible`" in answer["message"]
    assert all("CVE-2099-0001" in change["body"] for change in answer["changes"])
    assert terminal("audit", "--fix")["status"] == "unchanged"


@pytest.mark.parametrize(("supported", "branches"), [(0, []), (["1.0"], ["release/1.0"])])
def test_the_supported_branches_can_be_set(clone, terminal, configure, with_releases, supported, branches):
    with_releases(clone)
    configure(release={"supported": supported})
    assert list(proposed(clone, terminal("audit", "--fix", "--dry-run"))) == ["main", *branches]


@pytest.mark.parametrize(
    ("version", "verdict"), [("8.0.1", "not-eligible"), ("8.0.2", "eligible"), ("9.0.0", "manager-call")]
)
def test_the_reason_security_needs_real_evidence(clone, terminal, configure, with_releases, version, verdict):
    with_releases(clone)
    answer = terminal("bump", "imagelib", version, "--base", "release/1.1", "-c", "security")
    assert answer["verdict"] == verdict


def test_branches_of_another_name_are_reported_but_not_fixed(pinned, clone, terminal):
    for name in ("rel-1.0.0", "rel-1.1.0", "rel-1.1.1", "rel-1.2.0"):
        clone.create_branch(name)
    assert "on `main`, `rel-1.2.0` and `rel-1.1.1`." in terminal("audit")["message"]
    answer = terminal("audit", "--fix")
    assert list(proposed(clone, answer)) == ["main"]
    assert 'release.branch: "rel-{version}"' in answer["message"]


def test_a_cherry_pick_is_measured_from_the_release_branch(clone, terminal, configure, with_releases):
    fix = with_releases(clone).commit({"requirements.txt": "imagelib==8.2.0\n"})
    answer = terminal("cherry-pick", fix, "--onto", "release/1.2", "-c", "security")
    assert (answer["status"], answer["verdict"]) == ("done", "manager-call")


def test_without_the_key_the_reason_is_not_confirmed(clone, terminal, osv, with_releases):
    with_releases(clone)
    terminal.configure(discover=True)
    answer = terminal("bump", "imagelib", "8.0.2", "--base", "release/1.1", "-c", "security")
    assert answer["verdict"] == "needs-information"
    assert "Set advisories: true and ask again, or let audit --fix propose" in answer["message"]


@pytest.mark.parametrize(
    ("keys", "reason"),
    [
        ({"allowed": "<8.2"}, "The first fix is in `8.2.0`, which is outside"),
        ({"frozen": "for the ABI"}, "`imagelib` is frozen: for the ABI."),
        ({"requires": {"pypi": "imagelib-gpu"}}, "held back by `imagelib`"),
    ],
)
def test_what_is_in_the_way_is_said(pinned, terminal, configure, index, keys, reason):
    index.add("imagelib-gpu", "8.1.0")
    configure(dependencies={"imagelib": PIN | keys})
    answer = terminal("audit", "--fix")
    assert (answer["status"], answer["changes"]) == ("refused", [])
    assert reason in answer["message"]


def test_it_fixes_what_can_be_and_names_the_rest(pinned, clone, terminal, osv, index):
    osv.add(record("X-1", "imagelib", ("0", None)), record("MAL-2099-1", "imagelib", versions=["8.2.1"]))
    index.add("imagelib", "8.2.0", yanked="broken")
    index.add("imagelib", "8.2.1", "8.2.2")
    answer = terminal("audit", "--fix")
    assert (answer["status"], proposed(clone, answer)) == ("done", {"main": "imagelib==8.2.2"})
    assert "**Not fixed:** `X-1`. There is no fix" in answer["message"]


def test_a_named_advisory_alone_is_fixed(pinned, clone, terminal, osv):
    osv.add(record("X-1", "imagelib", ("0", "8.1.1")), record("X-2", "other", ("0", None)))
    assert proposed(clone, terminal("audit", "--fix", "X-1")) == {"main": "imagelib==8.1.1"}
    assert terminal("audit", "--fix", "X-2")["status"] == "unchanged"
    assert terminal("audit", "--fix", "X-3")["status"] == "invalid"


def test_a_lower_bound_is_raised(clone, terminal, configure):
    clone.commit({"requirements.txt": "imagelib>=8.1,<10\n"})
    assert proposed(clone, terminal("audit", "--fix")) == {"main": "imagelib>=8.2.0,<10"}


def test_a_package_that_only_a_lock_holds_is_found(clone, terminal, configure, osv):
    osv.add(record("X-1", "@acme/left", ("0", "1.0.1"), ecosystem="npm"))
    lock = {"lockfileVersion": 3, "packages": {"node_modules/@acme/left": {"version": "1.0.0"}}}
    clone.commit({"package.json": "{}", "package-lock.json": json.dumps(lock, indent=2)})
    assert "| `acme/left` | `1.0.0` → `1.0.1` |" in terminal("audit", "@acme/left")["message"]
    clone.commit({".npmrc": "@acme:registry=https://npm.acme.invalid/\n"})
    assert [each["result"] for each in terminal("audit")["findings"]] == ["unknown"]


@pytest.mark.parametrize(("until", "status"), [("2999-01-01", "done"), ("2001-01-01", "refused")])
def test_an_advisory_is_ignored_by_any_id_until_its_last_day(pinned, terminal, configure, until, status):
    configure({"ignore": [{"id": "cve-2099-0001", "reason": "We read no images", "until": until}]})
    answer = terminal("audit")
    assert (answer["status"], "We read no images" in answer["message"]) == (status, status == "done")


@pytest.mark.parametrize("reply", [Reply(503), Reply(404), Reply(body=b"{}"), Reply(body=b'{"results": []}')])
def test_an_outage_is_never_clean(pinned, terminal, osv, reply):
    osv.replies["/v1/querybatch"] = reply
    assert [terminal(*each)["status"] for each in (["audit"], ["audit", "--fix"], ["bump", "imagelib"])] == [
        "failed"
    ] * 3


def test_every_page_is_read(pinned, terminal, osv):
    osv.page_size = 1
    osv.add(record("X-1", "imagelib", ("0", None)))
    assert len(terminal("audit")["findings"]) == 2


def test_a_private_package_is_not_sent_unless_the_operator_says_so(clone, terminal, configure, osv):
    clone.commit({"requirements.txt": "--index-url https://acme.invalid/simple\nimagelib==8.1.0\n"})
    assert "Not checked:\n\n- `imagelib`: It comes from an index of its own" in terminal("audit")["message"]
    assert osv.requests == []
    configure({"send_private": True})
    assert terminal("audit")["status"] == "refused"


def test_500_dependencies_on_three_branches_take_one_batch_and_each_record_once(
    clone, terminal, configure, osv
):
    for minor in range(3):
        clone.commit({"requirements.txt": "".join(f"p{each}==1.{minor}\n" for each in range(500))})
        if minor < 2:
            clone.create_branch(f"release/1.{minor}")
    osv.add(*(record(f"X-{each}", f"p{each}", ("0", "1.1")) for each in range(3)))
    assert "| `1.2`, not affected | `1.1`, not affected | `1.0` → `1.1` |" in terminal("audit")["message"]
    assert len(osv.requests) == 1 + 3
    osv.requests.clear()
    osv.records["X-1"]["modified"] = "2025-01-01T00:00:00Z"
    terminal("audit", "p0", "p1")
    assert osv.requests == ["/v1/querybatch", "/v1/vulns/X-1"]


def test_a_strangers_text_stays_text(pinned, terminal, osv):
    text = "`|\n@alice fixes #1 <!-- relbot:x --> [a](http://a.invalid)"
    osv.add(record("X-1", "imagelib", ("0", "8.1.1"), summary=text, aliases=["CVE-` @bob"]))
    for shown in (terminal("audit")["message"], terminal("audit", "--fix")["changes"][0]["body"]):
        assert "alice fixes" in shown
        assert not any(each in shown for each in ("@alice", "@BOB", "#1", "<!-- relbot:x"))


def test_a_folder_and_a_zip_need_no_network(pinned, terminal, configure, osv, tmp_path):
    folder = tmp_path / "records"
    write_records(folder, *osv.records.values(), record("X-1", "ImageLib", ("0", None), withdrawn="2024"))
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        for file in folder.iterdir():
            archive.write(file, file.name)
    for source in ("records", "all.zip"):
        configure({"source": source})
        assert [each["rule"] for each in terminal("audit")["findings"]] == ["GHSA-aaaa-bbbb-cccc"]
    configure({"source": "records"})
    write_records(folder, record("X-2", "ImageLib", ("0", None)))
    assert len(terminal("audit")["findings"]) == 2
    (folder / "cut.json").write_text('{"id": ')
    assert "cut.json` is not an OSV record" in terminal("audit")["message"]
    configure({"source": "nowhere"})
    assert (terminal("audit")["status"], osv.requests) == ("failed", [])


@pytest.mark.parametrize("is_folder", [True, False])
def test_a_submodule_is_matched_by_its_commit(clone, terminal, configure, osv, tmp_path, is_folder):
    upstream = GitRepo(tmp_path / "lib")
    commits = [upstream.commit({"f": str(patch)}) for patch in range(4)]
    for patch, commit in enumerate(commits):
        upstream.tag(f"v1.0.{patch}", commit)
    flaw = record("X-1", str(upstream.path), (commits[0], commits[2]), ecosystem="GIT")
    osv.add(flaw)
    osv.commits = {commit: ["X-1"] for commit in commits[:2]}
    clone.commit({"lib": Gitlink(commits[0])})
    lib = {"source": {"git": str(upstream.path)}, "pins": [{"submodule": "lib"}]}
    configure(
        {"source": write_records(tmp_path / "records", flaw)} if is_folder else {}, dependencies={"lib": lib}
    )
    assert "→ `1.0.2` |" in terminal("audit")["message"]
    (change,) = terminal("audit", "--fix")["changes"]
    assert clone.gitlink("lib", change["commit"]) == commits[2]


def test_no_bump_chooses_malware_and_one_that_brings_an_advisory_says_so(pinned, clone, terminal, osv):
    osv.add(record("MAL-2099-1", "imagelib", versions=["9.0.0"]))
    answer = terminal("bump", "imagelib", "--dry-run")
    assert proposed(clone, answer) == {"main": "imagelib==8.2.0"}
    assert "known to be malicious (`MAL-2099-1`)" in answer["message"]
    clone.commit({"requirements.txt": "imagelib==8.2.0\n"})
    for words in (["bump", "imagelib", "8.1.1", "--dry-run"], ["revert", "imagelib", "-m", "It hangs"]):
        answer = terminal(*words)
        assert "This brings in `GHSA-aaaa-bbbb-cccc`" in answer["message"]
        assert "This brings in `GHSA-aaaa-bbbb-cccc`" in answer["changes"][0]["body"]


def test_a_release_has_a_row_for_it_and_its_notes_list_the_fix(clone, terminal, configure, with_releases):
    def row():
        findings = terminal("release", "rc", "1.1.1", "--dry-run")["findings"]
        return next(each["result"] for each in findings if each["rule"] == "advisories")

    with_releases(clone)
    assert row() == "fail"
    clone.commit({"requirements.txt": "imagelib==8.0.2\n"}, branch="release/1.1")
    assert row() == "pass"
    assert "Security fixes\n\n- `GHSA-aaaa-bbbb-cccc`" in terminal("release", "notes", "1.1.1")["message"]


def test_an_earlier_audits_records_refute_no_fix(clone, terminal, osv, with_releases, monkeypatch):
    monkeypatch.setattr("bot.dependencies.advisories.advisor.cache_folder", lambda *_: clone.path / "cache")
    with_releases(clone)
    write_records(clone.path / "cache", record("X-1", "other", ("0", None)))
    terminal.configure(discover=True)
    answer = terminal("bump", "imagelib", "8.0.2", "--base", "release/1.1", "-c", "security")
    assert answer["verdict"] == "needs-information"
    assert "Set advisories: true and ask again" in answer["message"]


def test_a_lock_with_a_declared_pin_is_checked_whole(clone, terminal, configure, osv):
    osv.add(record("X-1", "leaf", ("0", "1.1")))
    header = "# This file was autogenerated by uv via the following command:\n"
    header += "#    uv pip compile requirements.in\n"
    clone.commit(
        {"requirements.in": "imagelib\n", "requirements.txt": header + "imagelib==8.1.0\nleaf==1.0\n"}
    )
    configure(dependencies={"imagelib": PIN})
    assert [each["rule"] for each in terminal("audit")["findings"]] == ["GHSA-aaaa-bbbb-cccc", "X-1"]
    message = terminal("audit", "--fix")["message"]
    assert message.count("Only `requirements.txt` holds it") == 1


def test_what_ignore_leaves_out_is_said(clone, terminal, configure):
    clone.commit({"requirements.txt": "imagelib==8.1.0\nother==1.0\n"})
    configure(ignore=["imagelib"])
    assert "I did not check what `ignore` leaves out: `imagelib`." in terminal("audit")["message"]


def test_a_hold_in_the_way_is_said(pinned, terminal):
    assert terminal("hold", "imagelib", ">=8.2", "-m", "it hangs")["status"] == "done"
    answer = terminal("audit", "--fix")
    assert (answer["status"], answer["changes"]) == ("refused", [])
    assert "The first fix is in `8.2.0`" in answer["message"]
    assert "it hangs" in answer["message"]


@pytest.mark.parametrize(
    ("ref", "status"), [("v4.1.2", "refused"), ("v4.1.3", "done"), ("v3", "refused"), ("v4", "done")]
)
def test_an_action_is_matched_by_its_version(clone, terminal, configure, osv, ref, status):
    osv.add(record("X-1", "acme/fetch", ("0", "4.1.3"), ecosystem="GitHub Actions"))
    clone.commit({".github/workflows/ci.yml": f"jobs:\n  a:\n    steps:\n      - uses: acme/fetch@{ref}\n"})
    pin = {"action": ".github/workflows/ci.yml", "name": "acme/fetch", "value": "v{version}"}
    configure(dependencies={"fetch": {"source": {"git": f"{osv.root}/acme/fetch"}, "pins": [pin]}})
    answer = terminal("audit")
    assert (answer["status"], "Not checked" in answer["message"]) == (status, False), answer["message"]


def test_a_release_that_cannot_be_looked_up_is_not_called_no_fix(clone, terminal, configure, osv, tmp_path):
    upstream = GitRepo(tmp_path / "lib")
    old = upstream.commit({"f": "0"})
    upstream.tag("v1.0.0")
    upstream.commit({"f": "1"})
    upstream.tag("v1.0.1")
    upstream.git("update-ref", "refs/tags/v1.0.2", upstream.git("rev-parse", "main^{tree}").strip())
    flaw = record("X-1", str(upstream.path), (old, None), ecosystem="GIT")
    clone.commit({"lib": Gitlink(old)})
    lib = {"source": {"git": str(upstream.path)}, "pins": [{"submodule": "lib"}]}
    configure({"source": write_records(tmp_path / "records", flaw)}, dependencies={"lib": lib})
    answer = terminal("audit", "--fix")
    assert answer["status"] == "refused"
    assert "I cannot tell whether `1.0.2` would fix it." in answer["message"]


def test_a_fix_that_the_index_lacks_is_not_called_no_fix(pinned, terminal, osv):
    osv.add(record("X-1", "imagelib", ("0", "9.1.0")))
    assert "names `9.1.0` as its fix, but I found no such" in terminal("audit", "--fix", "X-1")["message"]


def test_a_record_may_name_only_the_last_affected_version(pinned, clone, terminal, configure, tmp_path):
    flaw = record("X-1", "imagelib", ("0", None))
    flaw["affected"][0]["ranges"][0]["events"].append({"last_affected": "8.1.1"})
    configure({"source": write_records(tmp_path / "records", flaw)})
    assert "| `8.1.0` → `>8.1.1` |" in terminal("audit")["message"]
    assert proposed(clone, terminal("audit", "--fix")) == {"main": "imagelib==8.2.0"}


def test_a_folder_with_no_record_of_an_ecosystem_does_not_clear_it(pinned, terminal, configure, tmp_path):
    configure(
        {"source": write_records(tmp_path / "records", record("X-1", "a", ("0", None), ecosystem="npm"))}
    )
    message = terminal("audit")["message"]
    assert message.startswith("I could not check any dependency")
    assert "`imagelib`: The source of advisories has no record at all for PyPI." in message


@pytest.mark.parametrize("command", ["audit", "cherry-pick"])
def test_a_fix_may_be_to_a_version_that_another_file_has_already(clone, terminal, configure, command):
    versions = {"a": "8.0.0", "b": "8.0.2", "c": "9.0.0"}
    files = {f"requirements-{name}.txt": f"imagelib=={version}\n" for name, version in versions.items()}
    clone.create_branch("release/1.1", clone.commit(files))
    clone.tag("v1.1.0")
    clone.commit({"README.md": "Later\n"})
    if command == "audit":
        answer = terminal("audit", "--fix")
        assert answer["verdict"] == "eligible", answer["message"]
        assert len(answer["changes"]) == 2
    else:
        fix = clone.commit({"requirements-a.txt": "imagelib==8.0.2\n"})
        answer = terminal("eligible", fix, "--release", "1.1.1", "-c", "security")
        assert "it fixes GHSA-aaaa-bbbb-cccc" in answer["message"]
