"""Gather the raw facts: every hook and every hit, by file."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from posixpath import basename

from fumehood.analysis.trust.hooks import Hook, kind_of
from fumehood.analysis.trust.links import Links
from fumehood.analysis.trust.signs import Hit
from fumehood.analysis.trust.sweep import examine, hooks_of
from fumehood.toolkit import Project, Unreadable, oddities
from fumehood.toolkit.patterns import fold
from fumehood.toolkit.visible import reveal_line
from fumehood.toolkit.walk import LINK

_ODD_ENTRIES = {
    oddities.ESCAPING: "escaping-entry",
    oddities.ABSOLUTE: "escaping-entry",
    oddities.DUPLICATE: "duplicate-entry",
    oddities.ENCRYPTED: "encrypted-entry",
    oddities.BOMB: "bomb-entry",
}


@dataclass
class Survey:
    links: Links
    hooks: list[Hook] = field(default_factory=list)
    hits: defaultdict[str, list[Hit]] = field(default_factory=lambda: defaultdict(list))
    code: set[str] = field(default_factory=set)
    """Of the files with hits, those in a programming language."""
    texts: int = 0
    binaries: int = 0
    unread: int = 0

    def note_unread(self, path: str, reason: str) -> None:
        self.unread += 1
        rule = _ODD_ENTRIES.get(reason)
        self.hits[path].append(Hit(rule) if rule else Hit("unread", None, reason, alone=""))


def is_history(path: str) -> bool:
    """Inside `.git`, and neither configuration nor a live hook."""
    if ".git/" not in path or "/.git/" not in "/" + path:
        return False
    folder, _, name = path.rpartition("/")
    if folder.endswith("/hooks"):
        return name.endswith(".sample")
    return name not in ("config", "config.worktree", "hooks")


def survey(project: Project) -> Survey:
    found = Survey(Links.of(project))
    paths = [path for path in project.listing.files if not is_history(path)]
    failed: dict[str, str] = {}
    for path, seen in project.map(examine, paths, on_failure=failed.__setitem__):
        if seen and seen.is_binary:
            found.binaries += 1
        else:
            found.texts += 1
        if seen:
            found.hooks += seen.hooks
            found.hits[path] += seen.hits
            if seen.is_code:
                found.code.add(path)
    for path, hit in (*found.links.hits(), *_odd_names([*paths, *found.links.targets], project.listing.folders)):
        found.hits[path].append(hit)
    found.hooks += _linked_hooks(project, found, paths)
    for path, reason in {**dict(project.listing.skipped), **failed}.items():
        if is_history(path) and not path.endswith((".git/", "/hooks/")):
            project.skipped.pop(path, None)
        elif reason != LINK:
            project.skip(path, reason)
            found.note_unread(path, reason)
            found.hooks += hooks_of(path, None, project)[0] if basename(path) else []
    for path in project.listing.finder_data:
        found.hits[path].append(Hit("unread", None, "it passes for Finder data", alone=""))
    found.hooks.sort(key=lambda hook: (hook.path.count("/"), hook.path, hook.line or 0))
    return found


def _odd_names(files: list[str], folders: list[str]) -> Iterator[tuple[str, Hit]]:
    seen: set[str] = set()
    for path in (*folders, *files):
        folded = fold(path)
        if folded in seen:
            yield path, Hit("colliding-name")
        seen.add(folded)
        if not path.isprintable() and reveal_line(name := path.rpartition("/")[2]) != name:
            yield path, Hit("invisible-in-name")


def _linked_hooks(project: Project, found: Survey, paths: list[str]) -> Iterator[Hook]:
    """A trigger's file, or its folder, may be a link to something with an innocent name."""
    ordered = sorted(paths) if found.links.targets else []
    budget = len(paths) + len(found.links.targets)  # many links to one large folder must not multiply the work
    for link in found.links.targets:
        real = found.links.resolve(link)
        if real is None:
            yield from hooks_of(link, None, project)[0]
            continue
        below = ordered[bisect_left(ordered, real + "/") : bisect_left(ordered, real + "0")]
        is_telling = link.rpartition("/")[2].startswith(".") or link.endswith("hooks")
        for path in [real] if real in project else below if is_telling else []:
            if (budget := budget - 1) < 0:
                project.partial = True
                return
            alias = link + path[len(real) :]
            if kind_of(alias, project) not in (None, kind_of(path, project)):
                try:
                    hooks, hits = hooks_of(alias, project.read_source(path), project)
                except Unreadable:
                    hooks, hits = hooks_of(alias, None, project)
                found.hits[path] += hits
                yield from (hook._replace(path=path) for hook in hooks)
