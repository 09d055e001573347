"""Go: go.mod and go.work. go.sum holds checksums of more than is used, so it is not read."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from fumehood.analysis.formats import Malformed
from fumehood.analysis.manifests.ecosystem import Ecosystem
from fumehood.analysis.manifests.files import Files
from fumehood.analysis.manifests.model import Entry, Module, Place, beside

_WORD = re.compile(r'//.*|"[^"]*"|`[^`]*`|=>|[()]|(?:[^\s()"=/]|/(?!/)|=(?!>))+')
_INDIRECT = re.compile(r"//\s*indirect\s*(?:;|$)")
_VERBS = ("module", "go", "toolchain", "godebug", "require", "replace", "exclude", "retract", "tool", "ignore", "use")


class Directive(NamedTuple):
    verb: str
    words: list[str]
    line: int
    is_indirect: bool


def parse_directives(text: str) -> list[Directive]:
    directives = []
    block: Directive | None = None
    for number, line in enumerate(text.split("\n"), 1):
        words = [word.strip('"`') for word in _WORD.findall(line) if not word.startswith("//")]
        if block and words == [")"]:
            block = None
        elif words:
            directive = Directive(block.verb if block else words.pop(0), words, number, bool(_INDIRECT.search(line)))
            if words == ["("]:
                block = directive
            elif words != ["(", ")"]:
                directives.append(_checked(directive))
    if block:
        raise Malformed(block.line, "a ( is never closed")
    return directives


def _checked(directive: Directive) -> Directive:
    verb, words = directive.verb, directive.words
    is_whole = {"require": len(words) == 2, "replace": "=>" in words[1:-1]}.get(verb, bool(words))
    if verb not in _VERBS or not is_whole:
        raise Malformed(directive.line, "not a valid directive")
    return directive


Replacements = dict[tuple[str, ...], tuple[str, Directive]]
"""By name, or by name and version, each with its file."""


class Workspace(NamedTuple):
    members: dict[str, str]
    """The name of the module in each go.mod."""
    names: frozenset[str]
    replacements: list[Replacements]
    """Those that override the others come first."""


class Go(Ecosystem):
    name = "golang"
    endings = ("/go.mod",)

    def __init__(self, files: Files, manifests: list[str], transitive: bool) -> None:
        super().__init__(files, manifests, transitive)
        self._workspace = cache(self._read_workspace)

    def _directives(self, path: str, verb: str) -> list[Directive]:
        return [each for each in self.files.load(path, parse_directives) or () if each.verb == verb]

    def _module_name(self, path: str) -> str:
        return next((each.words[0] for each in self._directives(path, "module")), "")

    def _replacements(self, *paths: str) -> Replacements:
        return {
            tuple(each.words[: each.words.index("=>")]): (path, each)
            for path in paths
            for each in self._directives(path, "replace")
        }

    def _read_workspace(self, work: str) -> Workspace:
        """What one member replaces is replaced for all."""
        paths = [beside(work, f"{each.words[0]}/go.mod") for each in self._directives(work, "use")]
        members = {path: self._module_name(path) for path in paths}
        return Workspace(members, frozenset(members.values()), [self._replacements(work), self._replacements(*paths)])

    def read(self, path: str) -> Iterator[Entry | Module]:
        module = self._module_name(path)
        if module:
            yield Module(self.name, module, path)
        workspace = self._workspace(next(self.files.above(path, ["go.work"]), ""))
        if path not in workspace.members:
            workspace = Workspace({}, frozenset(), [self._replacements(path)])
        tools = [each.words[0] + "/" for each in self._directives(path, "tool")]
        for _, (name, version), line, is_indirect in self._directives(path, "require"):
            entry = Entry(self.name, name, path, line, declared=version, direct=not is_indirect, module=module or None)
            entry.pin(version)
            if is_indirect and any(tool.startswith(name + "/") for tool in tools):
                entry.scope, entry.native_scope, entry.direct = "build", "tool", True
            found = (each.get(key) for each in workspace.replacements for key in ((name, version), (name,)))
            if name in workspace.names:
                entry.source = "module"
            elif replacement := next(filter(None, found), None):
                _replace(entry, *replacement)
            yield entry


def _replace(entry: Entry, path: str, directive: Directive) -> None:
    target, *version = directive.words[directive.words.index("=>") + 1 :]
    if not version:
        entry.version, entry.exact = None, False
        entry.from_folder(target, path)
        return
    if target != entry.name:
        entry.name, entry.declared = target, f"{entry.name} {entry.declared}"
    entry.pin(version[0], Place(path, directive.line))
