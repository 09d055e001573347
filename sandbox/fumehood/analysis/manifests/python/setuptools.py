"""setup.py, of which only literals are read, and setup.cfg."""

import ast
import re
import warnings
from collections.abc import Iterator
from typing import NamedTuple

from fumehood.analysis.formats import Malformed
from fumehood.analysis.manifests.model import Scope

MAX_SCRIPT = 1 << 20

_SCOPES: dict[str, Scope] = {
    "install_requires": "runtime",
    "extras_require": "optional",
    "tests_require": "test",
    "setup_requires": "build",
}
_OPTION = re.compile(r"([^\s=:][^=:]*?)\s*[=:](.*)")


class Wanted(NamedTuple):
    text: str | None
    """None where the script computes it."""
    line: int
    scope: Scope
    group: str


class Setup(NamedTuple):
    name: str
    wanted: list[Wanted]


class _Literals:
    def __init__(self, tree: ast.Module) -> None:
        self._assigned: dict[str, ast.expr] = {}
        self._changed: set[str] = set()
        for node in ast.walk(tree):
            match node:
                case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, ast.expr() as value):
                    self._changed |= {name} & self._assigned.keys()
                    self._assigned.setdefault(name, value)
                case (
                    ast.AugAssign(ast.Name(name))
                    | ast.Assign([ast.Subscript(ast.Name(name))])
                    | ast.Call(ast.Attribute(ast.Name(name), "append" | "extend" | "update"))
                ):
                    self._changed.add(name)

    def resolve(self, node: ast.expr) -> ast.expr:
        return self._assigned.get(node.id, node) if isinstance(node, ast.Name) else node

    def keywords(self, call: ast.Call) -> Iterator[tuple[str | None, ast.expr]]:
        """With those of `**{...}`. The name is None for any that only running the script would tell."""
        for keyword in call.keywords:
            match None if keyword.arg else self.resolve(keyword.value):
                case ast.Dict(keys, values):
                    names = (str(key.value) if isinstance(key, ast.Constant) else None for key in keys)
                    yield from zip(names, values, strict=True)
                case ast.Call(ast.Name("dict")):
                    pass  # it is read as a call of its own
                case _:
                    yield keyword.arg, keyword.value
            if not keyword.arg and getattr(keyword.value, "id", "") in self._changed:
                yield None, keyword.value

    def strings(self, value: ast.expr, group: str) -> Iterator[tuple[str | None, int, str]]:
        """Each with its line and group. A name is followed once for a group, which ends cycles and bombs."""
        pending = [(value, group)]
        followed = set()
        for node, key in pending:
            match node:
                case ast.Constant(str(text)):
                    lines = enumerate(map(str.strip, text.split("\n")), node.lineno)
                    last = node.end_lineno or node.lineno
                    yield from ((line, min(at, last), key) for at, line in lines if line and line[0] != "#")
                case ast.List(items) | ast.Tuple(items) | ast.Set(items):
                    pending += [(item, key) for item in items]
                case ast.BinOp(left, ast.Add(), right):
                    pending += [(left, key), (right, key)]
                case ast.Starred(inner):
                    pending.append((inner, key))
                case ast.Dict(keys, items):
                    names = [str(each.value) if isinstance(each, ast.Constant) else key for each in keys]
                    pending += zip(items, names, strict=True)
                case ast.Name(name) if name in self._assigned:
                    if (name, key) not in followed:
                        followed.add((name, key))
                        pending.append((self._assigned[name], key))
                    if name in self._changed:
                        yield None, node.lineno, key
                case _:
                    yield None, node.lineno, key


def parse_setup_py(text: str) -> Setup:
    if len(text) > MAX_SCRIPT:
        raise Malformed(1, "a setup.py of over 1 MB is not parsed")
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text)
    except SyntaxError as error:
        raise Malformed(error.lineno or 1, "not valid Python 3") from None
    literals = _Literals(tree)
    name, wanted = "", []
    for call in (node for node in ast.walk(tree) if isinstance(node, ast.Call)):
        function = getattr(call.func, "id", "") or getattr(call.func, "attr", "")
        for key, argument in literals.keywords(call) if function in ("setup", "dict") else ():
            value = literals.resolve(argument)
            if key == "name" and function == "setup" and isinstance(value, ast.Constant):
                name = str(value.value)
            elif key in _SCOPES:
                wanted += [Wanted(text, at, _SCOPES[key], group) for text, at, group in literals.strings(argument, key)]
            elif key is None and function == "setup":
                wanted.append(Wanted(None, argument.lineno, "runtime", ""))
    return Setup(name, wanted)


def parse_setup_cfg(text: str) -> Setup:
    """configparser would lose the lines."""
    name = section = option = ""
    wanted = []
    for number, line in enumerate(text.split("\n"), 1):
        value = re.split(r"(?:^|\s)#", line, maxsplit=1)[0].strip()
        if line.startswith("["):
            section, option = value.strip("[]"), ""
            continue
        if setting := _OPTION.match(line[:1000]):
            option, value = setting[1], setting[2].partition(" #")[0].strip()
        scope = _SCOPES.get(option.replace("-", "_") if section == "options" else section.removeprefix("options."))
        if (section, option) == ("metadata", "name"):
            name = name or value
        elif scope and value and not value.startswith(";"):
            wanted.append(Wanted(value, number, scope, option))
    return Setup(name, wanted)
