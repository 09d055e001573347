"""package-lock.json and npm-shrinkwrap.json, versions 1 to 3."""

import json
from collections.abc import Iterator
from typing import Any

from fumehood.analysis.formats import Node, parse_json
from fumehood.analysis.manifests.locks import Locked
from fumehood.analysis.manifests.model import folders_above
from fumehood.analysis.manifests.npm.specs import SECTIONS, NodeLock, note_origin, split_name


def parse_package_lock(text: str) -> NodeLock:
    """These files run to megabytes, so the values come from the C parser and only packages get a line."""
    try:
        packages = json.loads(text).get("packages")
    except (ValueError, RecursionError):
        packages = None  # our own parser names the line
    found = dict(_flat(text, packages) if packages else _nested(parse_json(text), ""))

    def nearest(folder: str, name: str) -> Iterator[str]:
        """As Node looks for a module."""
        for above in folders_above(f"{folder}/."):
            if (key := f"{above}/node_modules/{name}".lstrip("/")) in found:
                yield key
                return

    return NodeLock(
        found,
        nearest,
        installed=lambda folder, name, _spec: next(nearest(folder, name), None),
        members=frozenset(key for key in found if "node_modules/" not in key),
    )


def _flat(text: str, packages: dict[str, Any]) -> Iterator[tuple[str, Locked]]:
    at, line = 0, 1
    own = {name for section in (*SECTIONS, "devDependencies") for name in packages.get("", {}).get(section, ())}
    for key, fields in packages.items():
        start = text.find(f'"{key}":', at)
        start = len(text) if start < 0 else start  # so that the text is searched in vain only once
        line += text.count("\n", at, start) if start < len(text) else 0
        at = start
        package = Locked(
            str(fields.get("name") or key.rpartition("node_modules/")[2]),
            str(fields.get("version", "")),
            line,
            [name for section in SECTIONS for name in fields.get(section, ())],
            "dev" if fields.get("dev") else "optional" if fields.get("optional") else "runtime",
            direct=key.removeprefix("node_modules/") in own,
        )
        is_own = fields.get("link") or "node_modules/" not in key
        yield key, note_origin(package, "link:" if is_own else str(fields.get("resolved", "")))


def _nested(parent: Node, folder: str) -> Iterator[tuple[str, Locked]]:
    for node in parent["dependencies"]:
        key = f"{folder}node_modules/{node.name}"
        name, version = node.name, node["version"].text
        if version.startswith("npm:"):
            name, version = split_name(version.removeprefix("npm:"))
        package = Locked(name, "" if ":" in version else version, node.line, list(node["requires"].fields))
        package.scope = "dev" if node["dev"].text == "true" else "runtime"
        yield key, note_origin(package, node["resolved"].text or version)
        yield from _nested(node, key + "/")
