"""History, from repositories that git itself wrote."""

import os
import shutil
import subprocess

import pytest

from tests.audit.samples import cells, section
from tests.support import need, skipped, write_tree
from tests.test_archives import zipped


def git(folder, *arguments, author="Ada", day=1):
    need(shutil.which("git"), "git")
    values = {"NAME": author, "EMAIL": f"{author}@example.invalid", "DATE": f"2024-03-{day:02}T12:00:00Z"}
    environment = {f"GIT_{who}_{key}": value for who in ("AUTHOR", "COMMITTER") for key, value in values.items()}
    environment |= {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    subprocess.run(["git", *map(str, arguments)], cwd=folder, env=environment, check=True, capture_output=True)


@pytest.fixture
def repository(place):
    def make(*options):
        folder = place({"src/deep/a.py": "a = 0\n", "src/b.py": "b = 0\n", "c.py": "c = 0\n"})
        git(folder, "init", *options)
        for day, changes in enumerate(
            [(), ("src/deep/a.py", "c.py"), ("src/deep/a.py",), ("src/deep/a.py", "c.py")], 1
        ):
            write_tree(folder, dict.fromkeys(changes, f"x = {day}\n"))
            git(folder, "add", ".")
            git(folder, "commit", "-m", "Change", author="Ada" if day < 4 else "Grace", day=day)
        return folder

    return make


def history_of(report):
    return next((item["text"] for item in section(report, "identity") if item["label"] == "History"), "")


def assert_whole(report):
    told = "4 commits in all, from 2024-03-01 to 2024-03-04, by 2 authors. The first commit brought 3 files."
    assert history_of(report).endswith(told)
    assert cells(report, "changed") == [[3, 1], [2, 1]]
    assert section(report, "changed")[0]["evidence"][0]["path"].endswith("src/deep/a.py")
    assert "example.invalid" not in str(report)


@pytest.mark.parametrize("options", [(), ("--object-format=sha256",)])
def test_loose_packed_and_archived_histories_read_alike(options, repository, audit, place):
    folder = repository(*options)
    assert_whole(audit(folder))
    git(folder, "gc", "--aggressive")
    assert_whole(audit(folder))
    files = {str(path.relative_to(folder.parent)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    assert_whole(audit(place({"a.zip": zipped(files)}) / "a.zip"))


def test_a_shallow_clone_is_not_taken_for_the_whole(repository, audit, place):
    clone = place({})
    git(clone, "clone", "--depth=2", repository().as_uri(), ".")
    assert "the latest 2 commits" in history_of(audit(clone, stage=1))


def test_a_damaged_history_costs_the_history_alone(repository, audit):
    folder = repository()
    git(folder, "gc")
    (pack,) = folder.glob(".git/objects/pack/*.pack")
    pack.chmod(0o600)
    pack.write_bytes(pack.read_bytes()[:40])
    report = audit(folder)
    assert "could not be read" in history_of(report)
    assert "history is damaged" in skipped(report)[f"{folder.name}/.git/"]
    assert (cells(report, "languages"), report["trust"]["complete"]) == ([["Python", 3, 3]], True)


def test_a_history_elsewhere_is_not_followed(repository, audit, place):
    other = repository() / ".git"
    assert "could not be read" in history_of(audit({"a.py": "a = 1\n", ".git": f"gitdir: {other}\n"}, stage=1))
    borrower = place({})
    git(borrower, "clone", "--shared", other, ".")
    assert "could not be read" in history_of(audit(borrower, stage=1))


def test_a_repository_without_commits_has_no_history(place, audit):
    git(folder := place({"a.py": "a = 1\n"}), "init")
    report = audit(folder, stage=1)
    assert (history_of(report), report["skipped"]) == ("", [])
