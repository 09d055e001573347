"""dependencyAnalysis: an inventory as a result, in pages."""

from collections import Counter, defaultdict
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from packageurl import PackageURL

from fumehood.analysis.manifests.inventory import Inventory, take_inventory
from fumehood.analysis.manifests.model import SCOPES, Entry, Kind, Module
from fumehood.results import dependencies as results
from fumehood.toolkit import Model, Page, Project

NAMES_SHOWN = 8
FLAGS_FIRST = 8
"""Conflicts and loose sources that come before the dependencies. The others follow them."""

_LISTS: dict[Kind, str] = {
    "parent": "parents",
    "bom": "boms",
    "plugin": "plugins",
    "conditional": "conditional",
    "fixture": "fixtures",
}


@lru_cache(maxsize=4096)
def package_url(ecosystem: str, name: str, version: str | None) -> str | None:
    namespace, _, last = name.rpartition(":" if ecosystem == "maven" else "/")
    if not last.strip() or "$" in name or "[masked]" in name:
        return None
    return PackageURL(ecosystem, namespace or None, last, version).to_string()


def _dependency(entry: Entry) -> Model:
    place = entry.version_from
    return results.Dependency(
        **{name: getattr(entry, name) for name in _COPIED},
        purl=package_url(entry.ecosystem, entry.name, entry.version if entry.exact else None),
        source=None if entry.source == "registry" else entry.source,
        version_from=results.Line(path=place.path, line=place.line) if place else None,
    )


_COPIED = tuple(results.Dependency.model_fields.keys() - {"purl", "source", "version_from"})


def _module(module: Module) -> Model:
    return results.OwnModule(ecosystem=module.ecosystem, name=module.name, path=module.path, uses=module.uses)


def _conflict(entries: list[Entry]) -> Model:
    versions = [
        results.VersionUse(version=entry.version or "", path=entry.path, line=entry.line)
        for entry in entries[:NAMES_SHOWN]
    ]
    return results.Conflict(ecosystem=entries[0].ecosystem, name=entries[0].name, count=len(entries), versions=versions)


def _looseness(entry: Entry) -> str | None:
    if entry.source != "registry":
        return entry.source
    return None if entry.exact or entry.managed_by or entry.unresolved else "unpinned"


def _loose(entry: Entry) -> Model:
    detail = entry.location or entry.version
    return results.Loose(why=_looseness(entry) or "", name=entry.name, detail=detail, path=entry.path, line=entry.line)


def _category(group: tuple[str, list[Entry]]) -> Model:
    """Its names are those that the product needs most often."""
    category, entries = group
    uses = Counter(entry.name for entry in entries)
    ranked = sorted(entries, key=lambda entry: (not entry.direct, SCOPES.index(entry.scope), -uses[entry.name]))
    names = list(dict.fromkeys(entry.name for entry in ranked))
    return results.Category(category=category, packages=_packages(entries), names=names[:NAMES_SHOWN])


def _packages(entries: list[Entry]) -> int:
    return len({(entry.ecosystem, entry.name) for entry in entries})


def _totals(inventory: Inventory, conflicts: int, loose: list[Entry]) -> results.DependencyTotals:
    dependencies = inventory.dependencies
    kinds = Counter(entry.kind for entry in inventory.entries)
    return results.DependencyTotals(
        packages=_packages(dependencies),
        direct=_packages([entry for entry in dependencies if entry.direct]),
        dependencies=len(dependencies),
        unknown_versions=_packages([entry for entry in dependencies if entry.version is None]),
        conflicts=conflicts,
        loose=len(loose),
        modules=len(inventory.modules),
        **{name: kinds[kind] for kind, name in _LISTS.items()},
        manifests=inventory.manifests,
        fixture_manifests=inventory.fixture_manifests,
        vendored_manifests=inventory.copies,
        problems=inventory.troubled,
    )


def report(project: Project, page: Page, *, transitive: bool) -> results.DependencyReport:
    """The lists are paged as one sequence, and a row is made only when a page takes it."""
    inventory = take_inventory(project, transitive=transitive)
    dependencies, conflicts = inventory.dependencies, inventory.conflicts()
    loose = sorted(filter(_looseness, dependencies), key=lambda entry: entry.source == "registry")
    groups = defaultdict(list)
    for entry in dependencies:
        groups[entry.category].append(entry)
    categories = sorted(groups.items(), key=lambda group: (group[0] == "other", -_packages(group[1]), group[0]))
    parts: list[tuple[str, Callable[[Any], Model], list[Any]]] = [
        ("categories", _category, categories),
        ("conflicts", _conflict, conflicts[:FLAGS_FIRST]),
        ("loose", _loose, loose[:FLAGS_FIRST]),
        ("dependencies", _dependency, dependencies),
        ("conflicts", _conflict, conflicts[FLAGS_FIRST:]),
        ("loose", _loose, loose[FLAGS_FIRST:]),
        ("modules", _module, inventory.modules),
        *((name, _dependency, inventory.of_kind(kind)) for kind, name in _LISTS.items()),
    ]
    items = [(name, make, item) for name, make, part in parts for item in part]
    total = _totals(inventory, len(conflicts), loose)

    def build(rows: list[tuple[str, Model]]) -> results.DependencyReport:
        lists: dict[str, Any] = {name: [] for name, _, _ in parts}
        for name, row in rows:
            lists[name].append(row)
        return results.DependencyReport(path=project.path, total=total, **lists)

    start = page.resume([total, [(entry.name, entry.version, entry.path, entry.line) for entry in inventory.entries]])
    return page.fill(enumerate(((name, make(item)) for name, make, item in items[start:]), start), build)
