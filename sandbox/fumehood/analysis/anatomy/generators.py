"""Code that was generated or copied in, and does not say so. A generator's settings say where it writes."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fumehood.analysis.formats import Malformed, Node, parse_json, parse_xml
from fumehood.analysis.manifests.model import folder_of, name_of
from fumehood.toolkit import Reader, Unreadable

MOST_SETTINGS = 50
_MYBATIS_WRITERS = ("javaModelGenerator", "sqlMapGenerator", "javaClientGenerator")
_WEB_LIBRARY = re.compile(
    r"(?:\A|/)(?:static|public|assets|webapp|wwwroot)/(?:[^/]+/){0,4}?"
    r"(?:libs?/|plugins/|(?:jquery|bootstrap|layui|echarts|ueditor|tinymce|ckeditor|swagger-ui|codemirror)\b)"
)


class Output(NamedTuple):
    generator: str
    settings: str
    line: int
    module: str
    """Empty, or with a slash at its end."""
    files: list[str]


def is_web_library(path: str) -> bool:
    """Whether it is a script that a site serves as it was downloaded."""
    return path.endswith(".js") and bool(_WEB_LIBRARY.search(path))


def _mybatis(reader: Reader, path: str) -> dict[str, Node]:
    writers = [node for node in parse_xml(reader.read_text(path, masked=False)).walk() if node.name in _MYBATIS_WRITERS]
    return {node["@targetPackage"].text.replace(".", "/"): node for node in writers}


def _shadcn(reader: Reader, path: str) -> dict[str, Node]:
    components = parse_json(reader.read_text(path, masked=False))["aliases"]["components"]
    return {components.text.rpartition("/")[2] + "/ui": components} if components else {}


def generated_files(reader: Reader, paths: Sequence[str]) -> Iterator[Output]:
    """For each settings file, the files of its own module in the folders that it names."""
    settings = [("shadcn/ui", _shadcn, path) for path in paths if name_of(path) == "components.json"]
    xml = (path for path in paths if path.endswith(".xml"))
    settings += [("MyBatis Generator", _mybatis, path) for path in xml if "generator" in name_of(path).lower()]
    for generator, read_folders, path in settings[:MOST_SETTINGS]:
        try:
            folders = {"/" + folder: node for folder, node in read_folders(reader, path).items() if folder}
        except (Malformed, Unreadable):  # then its output counts as written, as any other file does
            continue
        module = path.partition("src/")[0] if "/src/" in "/" + path else path.removesuffix(name_of(path))
        endings = tuple(folders)
        if files := [each for each in paths if each.startswith(module) and ("/" + folder_of(each)).endswith(endings)]:
            yield Output(generator, path, min(node.line for node in folders.values()), module, files)
