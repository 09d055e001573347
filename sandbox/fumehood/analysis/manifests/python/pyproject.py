"""pyproject.toml, in the standard tables and those of Poetry, uv and PDM, and Pipfile."""

import re
from collections.abc import Iterator

from fumehood.analysis.formats import Node
from fumehood.analysis.manifests.files import Files
from fumehood.analysis.manifests.model import Entry, Place, Scope, folder_of
from fumehood.analysis.manifests.python.specifiers import from_url, named, requirement, set_specifier

_BARE_VERSION = re.compile(r"\d[\w.!+-]*")


def project_name(root: Node) -> str:
    return (root["project"]["name"] or root["tool"]["poetry"]["name"]).text


def set_source(entry: Entry, table: Node, manifest: str = "") -> None:
    """Poetry, uv and Pipenv all say `git`, `url` or `path`."""
    if table["workspace"].text == "true":
        entry.source = "module"
    elif "git" in table:
        revision = (table["rev"] or table["ref"] or table["tag"] or table["branch"]).text
        entry.source, entry.location = "git", table["git"].text + (f"#{revision}" if revision else "")
    elif "path" in table:
        entry.from_folder(table["path"].text, manifest)
    elif url := table["url"] or table["file"]:
        from_url(entry, url.text)


def _keyed(path: str, table: Node, scope: Scope, group: str | None) -> Iterator[Entry]:
    """`name = "range"` or `name = { version = ... }`, or a list of the latter."""
    for node in table:
        for option in [node] if node.text or node.fields else node:
            entry = named(node.name, Place(path, option.line), scope, group)
            written = (option["version"] or option).text.strip()
            set_specifier(entry, written)
            if _BARE_VERSION.fullmatch(written):
                entry.pin(written)
            if option["optional"].text == "true" and scope == "runtime":
                entry.scope = "optional"
            conditions = [f"{key} {option[key].text}" for key in ("python", "platform") if key in option]
            entry.condition = option["markers"].text or ", ".join(conditions) or None
            set_source(entry, option)
            if entry.name != "python":
                yield entry


def read_pyproject(files: Files, path: str, root: Node) -> Iterator[Entry]:
    project, tool = root["project"], root["tool"]
    groups = (*root["dependency-groups"], *tool["pdm"]["dev-dependencies"], tool["uv"]["dev-dependencies"])
    lists: list[tuple[Node, Scope, str | None]] = [(project["dependencies"], "runtime", None)]
    lists += [(extra, "optional", extra.name) for extra in project["optional-dependencies"]]
    lists += [(group, "dev", group.name) for group in groups]
    lists += [(each["dependencies"], "dev", each.name) for each in tool["hatch"]["envs"]]
    lists.append((root["build-system"]["requires"], "build", None))
    flit = tool["flit"]["metadata"]
    lists.append((flit["requires"], "runtime", None))
    lists += [(extra, "optional", extra.name) for extra in flit["requires-extra"]]
    standard = {}
    for items, scope, group in lists:
        if items.fields:
            files.report(Place(path, items.line), "a table stands where a list of requirements belongs")
            continue
        for item in items.scalars():
            for entry in requirement(files, item.text.removeprefix("-e "), Place(path, item.line), scope, group):
                if scope in ("runtime", "optional"):
                    standard[entry.name] = entry
                yield entry
    poetry = tool["poetry"]
    for entry in _keyed(path, poetry["dependencies"], "runtime", None):
        if entry.name not in standard:
            yield entry
        elif entry.source != "registry":  # beside [project], this table only adds detail
            standard[entry.name].source, standard[entry.name].location = entry.source, entry.location
    yield from _keyed(path, poetry["dev-dependencies"], "dev", "dev")
    for each in poetry["group"]:
        yield from _keyed(path, each["dependencies"], "runtime" if each.name == "main" else "dev", each.name)


def read_pipfile(path: str, root: Node) -> Iterator[Entry]:
    for table in root:
        if table.name not in ("source", "requires", "scripts", "pipenv"):
            entries = _keyed(path, table, "runtime" if table.name == "packages" else "dev", table.name)
            yield from (entry for entry in entries if entry.location != folder_of(path))  # as `-e .`, the project
