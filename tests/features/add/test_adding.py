"""Adding a requirement. «» surround what must be added to each sample."""

import re

import pytest

from bot.core.errors import Refused
from bot.features.add.formats import add_requirement
from tests.pins.support import NEW_SUM, OTHER_SUM, SUM

TOML = "pyproject.toml"


def check(path, sample, specifier="==1.0", **options):
    before, after = re.sub("«[^»]*»", "", sample), re.sub("[«»]", "", sample)
    windows = "\r\n" if "\n" in before else "\n"  # a file with no line end cannot show its kind
    for newline, encoding in (("\n", "utf-8"), (windows, "utf-8-sig"), (windows, "utf-16")):
        old, new = (text.replace("\n", newline).encode(encoding) for text in (before, after))
        added = add_requirement(path, old, "mid", specifier, **options)
        assert (added.data.decode(encoding), added.already) == (new.decode(encoding), False)
        line = after.split("\n")[added.line - 1]
        assert re.search(f"(?i)mid.*{specifier}" if added.limited else f"mid{specifier}", line)
        again = add_requirement(path, new, "MID", specifier, **options)
        assert (again.data, again.line, again.already) == (new, added.line, True)


@pytest.mark.parametrize(
    ("path", "sample"),
    [
        ("r.txt", "«mid==1.0\n»"),
        ("r.txt", "zed\n«mid==1.0\n»"),
        ("r.txt", "-r base.txt\nAlpha==1\n    # via x\n«mid==1.0\n»# about zed\nzed>=2\n"),
        ("r.txt", "# header\n«mid==1.0\n»yak\nzed\n"),
        ("r.txt", "# header\n\n«mid==1.0\n»# about yak\nyak\nzed\n"),
        ("requirements/dev", "zed\n«mid==1.0\n»"),
        ("r.in", "zed\nalpha  # why\n-e .«\nmid==1.0»"),
        (TOML, "[project]\ndependencies = [\n  'alpha',  # why\n«  'mid==1.0',\n»  'zed',\n]\n"),
        (TOML, '[project]\ndependencies = [\n\t"zed",\n\t"alpha"«,»  # why\n«\t"mid==1.0"\n»]\n'),
        (TOML, '[project]\ndependencies = [\n    «"mid==1.0",\n    »"yak",\n    "zed",\n]\n'),
        (TOML, '[project]\ndependencies = ["alpha; os_name==\'nt\'"«, "mid==1.0"», "zed"]'),
        (TOML, '[project]\nname = "a"\ndependencies = [«"mid==1.0"»]\n[dependency-groups]\nd = ["mid"]\n'),
        ("Dockerfile", "RUN pip install -U \\\n    alpha \\\n«    mid==1.0 \\\n»    zed\n"),
        ("Dockerfile", "RUN pip3 install zed \\\n  # why\n\talpha« \\\n\tmid==1.0» && \\\n  rm -r x\n"),
        ("Dockerfile", "RUN ${PIP} --no-cache-dir install \\\n  «mid==1.0 \\\n  »yak \\\n  zed"),
        ("Dockerfile", "# pip install old\nRUN python -m pip install -r r.txt« mid==1.0» && true\n"),
        ("a.sh", 'pip install "zed==1" "alpha==2"« "mid==1.0"» -f links --target out > log\n'),
        ("a.sh", "echo run pip install later\nuv pip install 'alpha<2'« mid==1.0» zed; ls\n"),
        ("a.sh", 'sh -c "pip install zed alpha« mid==1.0»" "x"\n'),
        ("a.bat", "pip install ^\n  alpha« ^\n  mid==1.0»\n"),
    ],
)
def test_the_new_entry_looks_like_its_neighbours(path, sample):
    check(path, sample)


@pytest.mark.parametrize(
    ("path", "sample"),
    [
        ("r.txt", "zed_x==1\n# its note\n«mid==1.0\n»\nalpha\n"),
        ("a.sh", "pip install -U pip\npip install Zed.X« mid==1.0» alpha\n"),
        (
            TOML,
            '[project]\ndependencies = ["a"]\n[project.optional-dependencies]\nt = ["zed-x"«, "mid==1.0"»]',
        ),
    ],
)
def test_after_chooses_the_list_and_the_place(path, sample):
    check(path, sample, after="zed-x")


@pytest.mark.parametrize(
    ("path", "sample"),
    [
        ("r.txt", "alpha\n«mid<8.3  # it's slow\n»"),
        (TOML, '[project]\ndependencies = [\n  "alpha",\n«  "mid<8.3",  # it\'s slow\n»]\n'),
        (TOML, '[project]\n«# mid: it\'s slow\n»dependencies = ["alpha"«, "mid<8.3"»]\n'),
        ("Dockerfile", 'RUN pip install \\\n  alpha« \\\n  # it\'s slow\n  "mid<8.3"»\n'),
        ("a.sh", "  «# mid: it's slow\n  »cd x && \\\n    pip install 'alpha<2'« 'mid<8.3'»\n"),
        ("a.sh", "«# mid: it's slow\n»sh -c \"pip install alpha« 'mid<8.3'»\"\n"),
        ("a.bat", '«REM mid: it\'s slow\n»pip install alpha« "mid<8.3"»\n'),
        ("ci.yml", 'run: >\n  pip install alpha« "mid<8.3"»\n'),
        ("README.md", 'Run `pip install alpha« "mid<8.3"»` first.\n'),
    ],
)
def test_a_ceiling_is_quoted_and_has_its_reason_where_a_comment_is_safe(path, sample):
    check(path, sample, "<8.3", reason="it's slow")


@pytest.mark.parametrize(
    ("path", "sample"),
    [
        ("r.txt", "zed\nmid«<8.3  # it's slow»\n"),
        ("r.txt", "«# mid: it's slow\n»Mid[x, y] >= 5.3«,<8.3» ; os_name == 'nt'  # why\n"),
        ("r.txt", "mid (>=5, !=6«, <8.3»)«  # it's slow»\nmid<8.3; os_name == 'nt'"),
        (TOML, "[project]\ndependencies = [\n«  # mid: it's slow\n»  'mid>=5«,<8.3»',\n]\n"),
        (TOML, '[project]\n«# mid: it\'s slow\n»dependencies = ["mid«<8.3»; a==\'b\'", "mid>1«,<8.3»"]'),
        ("Dockerfile", '«# mid: it\'s slow\n»RUN pip install \\\n  «"»mid«<8.3"» \\\n  zed\n'),
        ("README.md", "pip install 'mid>=5«,<8.3»'\npip install a «\"»mid«<8.3\"»\n"),
    ],
)
def test_a_listed_package_takes_the_ceiling_where_it_stands(path, sample):
    check(path, sample, "<8.3", reason="it's slow")


def test_a_listed_package_with_no_version_takes_a_pin():
    check("a.sh", "pip install zed mid«==1.0» alpha\n")


@pytest.mark.parametrize("listed", ["mid<9", "mid~=8.0", "mid==8.2", "mid @ https://example.com/mid.zip"])
def test_a_ceiling_replaces_no_other_limit(listed):
    with pytest.raises(Refused, match="only adds"):
        add_requirement("r.txt", listed.encode(), "mid", "<8.3")


def test_a_reason_stays_a_comment():
    sample = "all:\n«\t# mid: see (shell x) 'y' z\n»\tpip install alpha« mid==1.0»\n"
    check("Makefile", sample, reason="see $(shell x)\n`y` z \\")


def test_extras_are_written_and_compared():
    assert add_requirement("r.txt", b"a\n", "mid[x]", "==1").data == b"a\nmid[x]==1\n"
    assert add_requirement("r.txt", b"mid[y, x]==1.0", "mid[x]", "==1").already
    with pytest.raises(Refused, match="edit that line"):
        add_requirement("r.txt", b"mid==1", "mid[x]", "==1")


def test_a_hashed_file_gets_hashes():
    hashed = f"alpha==1 \\\n  --hash=sha256:{SUM}\n"
    hashes = [f"sha256:{NEW_SUM}", f"sha256:{OTHER_SUM}"]
    check("r.txt", f"{hashed}«mid==1.0 \\\n  --hash={hashes[0]} \\\n  --hash={hashes[1]}\n»", hashes=hashes)
    check("r.txt", "alpha==1\n«mid==1.0\n»", hashes=hashes)
    with pytest.raises(Refused, match="needs them too"):
        add_requirement("r.txt", hashed.encode(), "mid", "<2")


@pytest.mark.parametrize(
    ("path", "content", "after", "message"),
    [
        (
            "r.txt",
            "Mid[x]==0.9\n",
            None,
            "`r.txt:1` already has `Mid[x]==0.9`. To move it, use `bump mid 1.0`",
        ),
        ("r.txt", "mid>=0.9\n", None, "already has `mid>=0.9`"),
        ("r.txt", "numpy\n", "nunpy", "Did you mean `numpy`?"),
        (
            "a.sh",
            "pip install a\npip install \\\n b\n",
            None,
            "- line 1: `pip install a`\n- line 2: `pip install b`",
        ),
        ("a.sh", "pip install a\npip install a b\n", "a", "lists `a` more than once"),
        ("setup.py", "setup()\n", None, "no `pip install` command"),
        ("CMakeLists.txt", "project(a)\n", None, "no `pip install` command"),
        (TOML, "[tool.x]\n", None, "no `project.dependencies` array"),
        (TOML, '[build-system]\nrequires = ["a"]\n', None, "- line 2: `build-system.requires`"),
        (TOML, "[project\n", None, "not valid TOML"),
    ],
)
def test_refusals_say_what_to_do(path, content, after, message):
    with pytest.raises(Refused, match=re.escape(message)):
        add_requirement(path, content.encode(), "mid", "==1.0", after=after)
