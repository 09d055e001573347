"""What package.json and composer.json share: an object, with tables from names to ranges."""

from collections.abc import Iterator

from fumehood.analysis.formats import Malformed, Node, parse_json
from fumehood.analysis.manifests.files import Files
from fumehood.analysis.manifests.model import Place


def _is_object(node: Node) -> bool:
    return bool(node.fields) or not (node.text or node.children)


def parse_manifest(text: str) -> Node:
    root = parse_json(text)
    if not _is_object(root):
        raise Malformed(root.line, "not a JSON object")
    return root


def requirements(files: Files, path: str, table: Node) -> Iterator[Node]:
    if not _is_object(table):
        files.report(Place(path, table.line), f"{table.name} is not an object")
    for node in table.fields.values():
        if node.name.startswith("//"):
            continue
        if node.children:
            files.report(Place(path, node.line), "a version is not a string")
        else:
            yield node
