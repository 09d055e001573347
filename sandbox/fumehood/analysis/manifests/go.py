"""Go: go.mod and go.work. go.sum holds checksums of more than is used, so it is not read."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from fumehood.analysis.formats import Malformed
from fumehood.analysis.manifests.ecosystem import Ecosystem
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


class Go(Ecosystem):
    name = "golang"
    endings = ("/go.mod",)

    def _directives(self, path: str, verb: str) -> list[Directive]:
        return [each for each in self.files.load(path, parse_directives) or () if each.verb == verb]

    def _module_name(self, path: str) -> str:
        return next((each.words[0] for each in self._directives(path, "module")), "")

    def read(self, path: str) -> Iterator[Entry | Module]:
        module = self._module_name(path)
        if module:
            yield Module(self.name, module, path)
        work = next(self.files.above(path, ["go.work"]), "")
        members = [beside(work, f"{each.words[0]}/go.mod") for each in self._directives(work, "use")]
        own = set(map(self._module_name, members)) if path in members else set()
        replacements = {
            tuple(each.words[: each.words.index("=>")]): (file, each)
            for file in ([path, work] if own else [path])
            for each in self._directives(file, "replace")
        }
        tools = [each.words[0] + "/" for each in self._directives(path, "tool")]
        for _, (name, version), line, is_indirect in self._directives(path, "require"):
            entry = Entry(self.name, name, path, line, declared=version, direct=not is_indirect, module=module or None)
            entry.pin(version)
            if is_indirect and any(tool.startswith(name + "/") for tool in tools):
                entry.scope, entry.native_scope, entry.direct = "build", "tool", True
            if name in own:
                entry.source = "module"
            elif replacement := replacements.get((name, version)) or replacements.get((name,)):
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
