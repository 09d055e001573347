"""Short ways to look at a result."""


def rows(result, key="dependencies"):
    return {(row["name"], row["version"], row["scope"]) for row in result[key]}


def versions(result, key="dependencies"):
    return {row["name"]: row["version"] for row in result[key]}


def row(result, name, key="dependencies"):
    (found,) = (each for each in result[key] if each["name"] == name)
    return found


def edges(result):
    return {(module["name"], used) for module in result["modules"] for used in module["uses"]}


def pom(artifact, body="", parent=""):
    inherits = f"<parent>{coordinates(parent)}</parent>" if parent else ""
    return f"<project>{inherits}{coordinates(f'own:{artifact}:1')}\n{body}</project>"


def coordinates(text):
    parts = zip(("groupId", "artifactId", "version", "scope"), text.split(":"), strict=False)
    return "".join(f"<{tag}>{value}</{tag}>" for tag, value in parts if value)


def needs(*texts):
    return f"<dependencies>{''.join(f'<dependency>{coordinates(text)}</dependency>' for text in texts)}</dependencies>"


def manages(*texts):
    return f"<dependencyManagement>{needs(*texts)}</dependencyManagement>"
