"""yarn.lock, classic and berry."""

from fumehood.analysis.manifests.locks import Locked
from fumehood.analysis.manifests.npm.specs import NodeLock, note_origin, split_name
from fumehood.analysis.manifests.outline import parse_outline

_IGNORED = ("integrity ", "checksum: ", "languageName: ", "linkType: ", "conditions: ")


def parse_yarn_lock(text: str) -> NodeLock:
    packages: dict[str, Locked] = {}
    keys: dict[str, str] = {}
    """From each `name@range` that the lock answers."""
    by_name: dict[str, list[str]] = {}
    for node in parse_outline(text, ignored=_IGNORED):
        wanted = [each.strip().replace("@npm:", "@", 1) for each in node.name.split(",")]
        name, rest = split_name(node["resolution"].text or node.name.partition(",")[0])
        if node.name == "__metadata":
            continue
        if rest.startswith("npm:") and "@" in rest[5:]:  # classic yarn files an alias under the alias
            name = split_name(rest.removeprefix("npm:"))[0]
        needs = [
            f"{need.name}@{need.text.removeprefix('npm:')}"
            for need in (*node["dependencies"], *node["optionalDependencies"])
        ]
        package = Locked(name, node["version"].text, node.line, needs)
        packages[node.name] = note_origin(package, node["resolved"].text or rest)
        keys |= dict.fromkeys(wanted, node.name)
        if not rest.startswith("patch:"):
            by_name.setdefault(split_name(wanted[0])[0], []).append(node.name)

    def answer(wanted: str) -> list[str]:
        """`resolutions` rewrite a range before it is locked, and then leave one version."""
        alike = by_name.get(split_name(wanted)[0], [])
        return [keys[wanted]] if wanted in keys else alike if len(alike) == 1 else []

    return NodeLock(
        packages,
        lambda _key, need: answer(need),
        installed=lambda _folder, name, spec: next(iter(answer(f"{name}@{spec.removeprefix('npm:')}")), None),
    )
