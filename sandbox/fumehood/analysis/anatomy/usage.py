"""Declared against imported. A package's name is only a guide to what it is imported as, so absence is "not seen"."""

import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from fumehood.analysis.anatomy.imports import Use, npm_package
from fumehood.analysis.anatomy.scan import Source
from fumehood.analysis.manifests.model import Entry
from fumehood.analysis.tables import read_table

_TABLE = read_table(__file__, "usage.toml")
_LOADED = re.compile(_TABLE["loaded"])
_SPRING = re.compile(r"spring-(?:boot-starter-)?([\w-]+)")
_NPM_NAME = re.compile(r"(?:@[\w.-]+/)?[a-z][\w.-]*")
_NODE_MODULES = frozenset(
    """assert async_hooks buffer child_process cluster console constants crypto dgram diagnostics_channel dns events fs
    http http2 https inspector module net os path perf_hooks process punycode querystring readline repl stream
    string_decoder timers tls tty url util v8 vm worker_threads zlib""".split()  # noqa: SIM905
)
_DEEPEST = 8
_HEAD_LINES = 100
"""Further down, what looks like an import is often a template's text."""


def _maven_names(name: str) -> list[str]:
    group, _, artifact = name.partition(":")
    if group.startswith("org.springframework") and (spring := _SPRING.fullmatch(artifact)):
        return ["org.springframework." + spring[1].replace("-", ".")]
    group = group.replace("-", ".")
    outer, _, last = group.rpartition(".")
    words = [word for word in artifact.split("-") if word not in group.split(".")]
    specific = [f"{stem}.{words[0]}" for stem in (group, outer) if "." in stem] if words else []
    is_family = not words or words[0] in ("all", "api", "boot", "core", "spring", "sdk", "java", "ktx", "client")
    return [*specific, *([group] if last in artifact or outer.count(".") > (0 if is_family else 1) else [])]


def _python_names(name: str) -> list[str]:
    bare = re.sub(r"\A(?:python-|py-?|django-)|(?:-python|-?py|-binary|-sdk)\Z", "", name)
    return [each.replace("-", separator) for each in (name, bare) for separator in "_."]


class _Ecosystem(NamedTuple):
    dialect: str
    separator: str
    names: Callable[[str], list[str]]
    """What imports of a package may begin with, in lower case."""
    is_exact: bool = True
    """Whether finding no such import is worth telling."""


_ECOSYSTEMS = {
    "maven": _Ecosystem("jvm", ".", _maven_names, is_exact=False),
    "pypi": _Ecosystem("python", ".", _python_names),
    "npm": _Ecosystem("javascript", "/", lambda name: [name]),
    "golang": _Ecosystem("go", "/", lambda name: [name], is_exact=False),  # no scope for tests
    "cargo": _Ecosystem("rust", "::", lambda name: [name.replace("-", "_")], is_exact=False),  # can be renamed
    "nuget": _Ecosystem("csharp", ".", lambda name: [name], is_exact=False),
    "composer": _Ecosystem(
        "php", "\\", lambda name: [name.replace("-", "").replace("/", each) for each in ("\\", "\\component\\")], False
    ),
}
_SEPARATORS = {each.dialect: each.separator for each in _ECOSYSTEMS.values()}


def _module(use: Use) -> str:
    return use.statement.name.partition(" ")[0]


class Usage:
    def __init__(self, uses: Iterable[Use], sources: Mapping[str, Source]) -> None:
        by_name: dict[tuple[str, str], list[Use]] = defaultdict(list)
        for use in uses:
            if not use.target:
                by_name[sources[use.path].dialect, _module(use).lower()].append(use)
        self._by_start: dict[tuple[str, str], list[Use]] = defaultdict(list)
        for (dialect, name), found in by_name.items():
            separator = _SEPARATORS.get(dialect, "/")
            words = name.split(separator, _DEEPEST)
            for end in range(len(words)):
                self._by_start[dialect, separator.join(words[: end + 1])] += found
        self._by_name = by_name
        self._words = {word for _, name in by_name for word in re.split(r"\W+", name)}

    def imports_of(self, entry: Entry) -> list[Use]:
        """In the order of their paths."""
        return sorted({use for key in _keys(entry) for use in self._by_start.get(key, ())})

    def is_unseen(self, entry: Entry) -> bool:
        """Whether an import of it was to be expected, and there is none."""
        ecosystem = _ECOSYSTEMS.get(entry.ecosystem)
        if ecosystem is None or "/." in "/" + entry.path.removeprefix("./"):  # a tool's own list
            return False
        if _LOADED.search(entry.name) or any(key in self._by_start for key in _keys(entry)):
            return False
        if entry.ecosystem == "maven":  # its names are guesses, so no word of the artifact's may be in any import
            return self._words.isdisjoint(re.split(r"\W+", entry.name.partition(":")[2].lower()))
        return ecosystem.is_exact

    def undeclared(self, entries: Iterable[Entry], own_names: set[str]) -> dict[str, Use]:
        """Python and JavaScript packages that are imported outright, though no manifest of that kind names them."""
        declared = {key for entry in entries for key in _keys(entry)}
        dialects = {dialect for dialect, _ in declared}
        covered = {use for key in declared for use in self._by_start.get(key, ())}
        found: dict[str, Use] = {}
        for (dialect, name), uses in self._by_name.items():
            if dialect == "python":
                package = name.partition(".")[0]
                is_package = package not in sys.stdlib_module_names and not package.startswith("_")
            else:
                package = npm_package(name)
                is_package = (
                    dialect == "javascript" and package not in _NODE_MODULES and bool(_NPM_NAME.fullmatch(package))
                )
            if is_package and dialect in dialects and package not in own_names:
                for use in uses:
                    if not use.statement.deferred and use.statement.line < _HEAD_LINES and use not in covered:
                        found.setdefault(package, use)
        return found


def _keys(entry: Entry) -> list[tuple[str, str]]:
    if (ecosystem := _ECOSYSTEMS.get(entry.ecosystem)) is None:
        return []
    name = entry.name.lower()
    listed = _TABLE["names"].get(entry.ecosystem, {}).get(name)
    return [(ecosystem.dialect, each) for each in (listed.split() if listed else ecosystem.names(name))]
