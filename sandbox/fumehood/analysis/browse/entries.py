"""listFiles."""

import time
from collections.abc import Iterable, Iterator

from fumehood.analysis.browse.globs import select
from fumehood.results.files import Entry, EntryKind, FileList
from fumehood.toolkit import Page, Project, Unreadable
from fumehood.toolkit.archive import is_archive

PROJECT_MARKERS = frozenset(
    {
        *(".git", "CMakeLists.txt", "Cargo.toml", "Gemfile", "Package.swift", "build.gradle", "build.gradle.kts"),
        *("build.sbt", "composer.json", "go.mod", "mix.exs", "package.json", "pom.xml", "pubspec.yaml"),
        *("pyproject.toml", "requirements.txt", "setup.py"),
    }
)
PROJECT_SUFFIXES = (".csproj", ".sln")
LAST_TIME = 253_402_300_799  # the end of the year 9999


def _file_kind(path: str) -> EntryKind:
    lower = path.lower()
    return "pdf" if lower.endswith(".pdf") else "archive" if is_archive(lower) else "file"


def project_folders(paths: Iterable[str]) -> set[str]:
    """Those that hold a build file or a git repository."""
    places = (path.rstrip("/").rpartition("/") for path in paths)
    return {folder for folder, _, name in places if name in PROJECT_MARKERS or name.endswith(PROJECT_SUFFIXES)}


def list_entries(project: Project, page: Page, glob: str | None, depth: int | None) -> FileList:
    def shallow(paths: list[str]) -> list[str]:
        return [path for path in paths if depth is None or path.rstrip("/").count("/") < depth]

    projects = project_folders([*project.listing.files, *project.skipped])
    project.skipped = {path: project.skipped[path] for path in shallow(list(project.skipped))}
    files = select(project, shallow(project.listing.files), glob)
    folders = set(select(project, shallow(project.listing.folders), glob, folders=True))
    paths = sorted([*files, *folders], key=lambda path: (path.count("/"), path))

    def entries(start: int) -> Iterator[tuple[int, Entry]]:
        for position, path in enumerate(paths[start:], start):
            try:
                size, changed = project.stat(path)
            except Unreadable as error:
                project.skip(path, error.reason)
                continue
            kind = _file_kind(path)
            if path in folders:
                kind, size = "project" if path in projects else "folder", 0
            modified = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(min(max(changed, 0), LAST_TIME)))
            yield position, Entry(path=project.cite(path), kind=kind, size=size, modified=modified)

    return page.fill(
        entries(page.resume(paths)),
        lambda rows: FileList(path=project.path, total_files=len(files), total_folders=len(folders), entries=rows),
    )
