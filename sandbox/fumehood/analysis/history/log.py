"""The latest commits: when they were made, by how many people, and which files they changed."""

import contextlib
import heapq
import re
import stat
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from dulwich.object_format import SHA1, SHA256
from dulwich.objects import Commit, parse_tree

from fumehood.analysis.history.objects import Objects
from fumehood.toolkit import Project, Reader, Unreadable

WINDOW = 200
"""How many commits are read."""
SWEEPING = 50
"""A commit that changes more files than this is an import or a reformatting, and says nothing of any one."""
MOST_CHANGES = 20_000
_OBJECT_NAME = re.compile(rb"[0-9a-f]{40}(?:[0-9a-f]{24})?\b")


class History(NamedTuple):
    head: str
    commits: int
    whole: bool
    """Whether those are all the commits that there ever were."""
    authors: int
    first: int
    last: int
    """Both in seconds since 1970."""
    changes: Counter[str]
    """For each file, how many commits changed it."""
    imported: int
    """How many files the first commit brought, if the history is whole."""


def read_history(project: Project) -> History | None:
    """None without a history. One that is there but cannot be read is named in `skipped`."""
    if ".git" in project:
        project.skip(".git", "it points to a history elsewhere, which is not followed")
    if ".git/HEAD" not in project:
        return None
    indexes = (path for path in project.listing.files if path.startswith(".git/objects/pack/pack-"))
    packs = sorted(path.removesuffix(".idx") for path in indexes if path.endswith(".idx"))

    def give_up(_: object, reason: str) -> None:
        project.skip(".git/", f"the history is damaged or incomplete: {reason}")

    return next((history for _, history in project.map(_read, [packs], risky=True, on_failure=give_up)), None)


def _head(reader: Reader) -> bytes | None:
    """The commit that is checked out. None in a repository that has no commit yet."""
    text = reader.read_bytes(".git/HEAD").strip()
    if text.startswith(b"ref: "):
        branch = text.removeprefix(b"ref: ")
        if (path := ".git/" + branch.decode()) in reader:
            text = reader.read_bytes(path)
        elif ".git/packed-refs" in reader:
            lines = reader.read_bytes(".git/packed-refs").splitlines()
            text = next((line for line in lines if line.endswith(b" " + branch)), b"")
        elif ".git/reftable/tables.list" not in reader:
            return None
    if not (name := _OBJECT_NAME.match(text)):
        raise Unreadable(".git/HEAD", "HEAD names no commit")
    return name[0]


def _read(reader: Reader, packs: Sequence[str]) -> History | None:
    if (head := _head(reader)) is None:
        return None
    shallow = set(reader.read_bytes(".git/shallow").split() if ".git/shallow" in reader else ())
    with contextlib.ExitStack() as opened:
        log = _Log(Objects(reader, packs, SHA1 if len(head) == SHA1.hex_length else SHA256, opened), shallow)
        latest = list(islice(log.newest_first(head), WINDOW + 1))
        commits = latest[:WINDOW]
        whole = len(latest) <= WINDOW and not shallow
        changes: Counter[str] = Counter()
        for name, commit in commits:
            if len(commit.parents) == 1 and name not in shallow:
                paths = list(islice(log.changed(log.commit(commit.parents[0]).tree, commit.tree), SWEEPING + 1))
                changes.update(paths if len(paths) <= SWEEPING else ())
        imported = len(list(islice(log.changed(None, commits[-1][1].tree), MOST_CHANGES))) if whole else 0
    times = [commit.author_time for _, commit in commits]
    names = {commit.author.partition(b"<")[0].strip().lower() for _, commit in commits}
    authors = sum(not name.endswith(b"[bot]") for name in names)
    return History(head.decode(), len(commits), whole, authors, min(times), max(times), changes, imported)


class _Log:
    def __init__(self, objects: Objects, shallow: set[bytes]) -> None:
        self._objects = objects
        self._shallow = shallow
        self.commit = lru_cache(None)(self._commit)
        self._entries = lru_cache(WINDOW)(self._tree)

    def _commit(self, name: bytes) -> Commit:
        commit = Commit()
        commit.set_raw_string(self._objects[name])
        return commit

    def _tree(self, name: bytes | None) -> frozenset[tuple[bytes, int, bytes]]:
        return frozenset(parse_tree(self._objects[name], self._objects.form.oid_length) if name else ())

    def newest_first(self, head: bytes) -> Iterator[tuple[bytes, Commit]]:
        waiting, seen = [(0, head)], {head}
        while waiting:
            name = heapq.heappop(waiting)[1]
            yield name, self.commit(name)
            for parent in () if name in self._shallow else self.commit(name).parents:
                if parent not in seen:
                    seen.add(parent)
                    heapq.heappush(waiting, (-self.commit(parent).commit_time, parent))

    def changed(self, old: bytes | None, new: bytes, folder: str = "") -> Iterator[str]:
        """The files that are new or different in the second tree."""
        before, after = self._entries(old), self._entries(new)
        replaced = {name: tree for name, mode, tree in before - after if stat.S_ISDIR(mode)}
        for name, mode, content in after - before:
            path = folder + name.decode(errors="replace")
            if stat.S_ISDIR(mode):
                yield from self.changed(replaced.get(name), content, path + "/")
            else:
                yield path
