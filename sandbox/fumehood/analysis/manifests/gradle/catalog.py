"""Version catalogs, as the tree of accessors that Gradle makes of them, and gradle.properties."""

import re
from dataclasses import replace

from fumehood.analysis.formats import Node
from fumehood.analysis.manifests.gradle.values import Library, Value, guarded, leaf, libraries, member
from fumehood.analysis.manifests.model import Place
from fumehood.analysis.manifests.variables import Text

_SEPARATOR = re.compile(r"[-_.]")
_PROPERTY = re.compile(r"^[ \t]*+([^#!\s=:][^\s=:]*)[ \t]*[=:]?((?:[^\\\n]++|\\[\s\S])*+)", re.MULTILINE)
_ESCAPE = re.compile(r"\\(?:\n[ \t]*|([^\w\n]))")


def parse_properties(text: str) -> dict[str, tuple[str, int]]:
    properties = {}
    line, at = 1, 0
    for match in _PROPERTY.finditer(text):
        line, at = line + text.count("\n", at, match.start()), match.start()
        properties[match[1]] = _ESCAPE.sub(r"\1", match[2]).strip(), line
    return properties


def property_values(path: str, properties: dict[str, tuple[str, int]]) -> dict[str, Value]:
    return {name: guarded(name, Text(value, Place(path, line))) for name, (value, line) in properties.items()}


class Catalog:
    def __init__(self) -> None:
        self.accessors: dict[str, Value] = {}

    def put(self, alias: str, value: Value) -> None:
        branch = self.accessors
        for word in _SEPARATOR.split(alias):
            below = branch.setdefault(word, {})
            branch = below if isinstance(below, dict) else {}
        branch[""] = value

    def get(self, alias: str) -> Value:
        return leaf(member(self.accessors, _SEPARATOR.sub(".", alias)))

    def version(self, alias: str) -> Text:
        found = self.get(f"versions.{alias}")
        return found if isinstance(found, Text) else Text("", None, f"the catalog has no version {alias}")

    def read(self, path: str, root: Node) -> None:
        for node in root["versions"]:
            self.put(f"versions.{node.name}", self._version(path, node))
        for node in root["libraries"]:
            name = node["module"].text or f"{node['group'].text}:{node['name'].text}"
            library = libraries(Text(node.text or name, Place(path, node.line)))[0]
            if library and "version" in node:
                library = replace(library, version=self._version(path, node["version"]))
            self.put(node.name, library)
        for node in root["plugins"]:
            name, _, short = (node.text or node["id"].text).partition(":")
            version = Text(short, Place(path, node.line)) if short else self._version(path, node["version"])
            self.put(f"plugins.{node.name}", Library(name, version, "plugin"))
        for node in root["bundles"]:
            self.put(f"bundles.{node.name}", [self.get(alias.text) for alias in node])

    def _version(self, path: str, node: Node) -> Text | None:
        if "ref" in node:
            return self.version(node["ref"].text)
        stated = [each for each in (node, node["strictly"], node["require"], node["prefer"]) if each.text]
        exact = [each for each in stated if not each.text.startswith(("[", "(", "]"))]
        return next((Text(each.text, Place(path, each.line)) for each in (*exact, *stated)), None)
