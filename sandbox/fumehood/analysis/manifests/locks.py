"""Lock files of every ecosystem, as a graph: it pins direct dependencies, and their scopes flow down it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from fumehood.analysis.manifests.model import SCOPES, Entry, Place, Scope, Source


@dataclass(slots=True)
class Locked:
    name: str
    version: str
    line: int
    needs: Iterable[str] = ()
    scope: Scope = "runtime"
    """What the lock itself says. It counts only if no manifest leads to the package."""
    source: Source = "registry"
    location: str | None = None
    direct: bool = False


@dataclass
class Lock:
    packages: dict[str, Locked] = field(default_factory=dict)
    """By a key of the format's choosing."""
    find: Callable[[str, str], Iterable[str]] = lambda _key, need: (need,)
    """From a package's key and one of its needs to the keys that meet it."""
    path: str = ""
    roots: list[tuple[str, Entry]] = field(default_factory=list)

    def pin(self, entry: Entry, keys: Iterable[str]) -> Sequence[Entry]:
        """The entry once for each version that is locked for it, or as it is if there is none."""
        pinned: list[Entry] = []
        for key in keys:
            if package := self.packages.get(key):
                each = replace(entry) if pinned else entry
                if package.version:
                    each.pin(package.version, Place(self.path, package.line))
                if package.source == "module" or (package.source != "registry" and each.source == "registry"):
                    each.source, each.location = package.source, package.location
                self.roots.append((key, each))
                pinned.append(each)
        return pinned or [entry]

    def rest(self, ecosystem: str) -> Iterator[Entry]:
        """Every third-party package that no manifest declares."""
        reached: dict[str, Entry] = {}
        for start, root in sorted(
            self.roots, key=lambda pair: (pair[1].kind == "fixture", SCOPES.index(pair[1].scope))
        ):
            pending = [start]
            for key in pending:
                if key not in reached and (package := self.packages.get(key)):
                    reached[key] = root
                    if package.source != "module":  # its own manifest says what it needs, and in which scope
                        pending += [found for need in package.needs for found in self.find(key, need)]
        seen = {(self.packages[key].name, self.packages[key].version) for key, _ in self.roots}
        for key in dict.fromkeys([*reached, *self.packages]):
            package = self.packages[key]
            if package.source in ("module", "path") or (package.name, package.version) in seen:
                continue
            seen.add((package.name, package.version))
            cause = reached.get(key)
            yield Entry(
                ecosystem,
                package.name,
                self.path,
                package.line,
                scope=cause.scope if cause else package.scope,
                version=package.version or None,
                exact=bool(package.version),
                kind="fixture" if cause and cause.kind == "fixture" else "dependency",
                direct=package.direct and not self.roots,
                source=package.source,
                location=package.location,
            )


class NamedLock(Lock):
    """A lock whose packages need one another by name, or by `name version` where there are several."""

    def __init__(self) -> None:
        super().__init__(find=lambda _key, need: self.keys_of(need))
        self._by_name: dict[str, list[str]] = {}

    def add(self, package: Locked) -> None:
        key = f"{package.name.lower()} {package.version}"
        if self.packages.setdefault(key, package) is package:
            self._by_name.setdefault(package.name.lower(), []).append(key)

    def keys_of(self, name: str) -> list[str]:
        return [name] if name in self.packages else self._by_name.get(name.lower(), [])
