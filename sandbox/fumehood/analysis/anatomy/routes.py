"""The requests that a file says it handles."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from fumehood.analysis.anatomy.dialects import Dialect, RouteStyle, annotated_name

ANY = "ANY"
_METHOD = re.compile(r"\b(?:GET|POST|PUT|DELETE|PATCH)\b")
_ANY_METHOD = {"REQUEST", "API_ROUTE", "HANDLE", "HANDLEFUNC", "ALL", ""}
_OTHER_NAMES = {"ROUTE": "GET", "RESOURCE": "REST", "RESOURCES": "REST", "APIRESOURCE": "REST", "WEBSOCKET": "WS"}
_TERM = r"""(?:"[^"]*+"|'[^']*+'|[\w.]++)"""
_PATH_ARGUMENT = re.compile(rf"(?:\A|\b(?:value|path) ?[=:])[\s{{\[]*+({_TERM}(?:\s*+\+\s*+{_TERM})*+)(?! ?[=:])")
_CONSTANT = re.compile(r"<([A-Z_0-9]+)>")
_CONSTANT_DEPTH = 4
_LONGEST = 500


class Route(NamedTuple):
    method: str
    path: str
    line: int
    symbol: str
    """A word on that line."""
    handler: str
    """Empty if it has no name."""


def find_routes(dialect: Dialect, path: str, code: bytes) -> list[Route]:
    return [route for style in dialect.routes for route in _in_style(style, path, code)]


def _in_style(style: RouteStyle, path: str, code: bytes) -> Iterator[Route]:
    prefixes: dict[str, str] = {}
    if style.file:
        if not (named := style.file.search(path.encode())):
            return
        prefixes[""] = _groups(named)["path"]
    if (style.only and not style.only.search(code)) or not (routes := list(style.route.finditer(code))):
        return
    if style.unless and style.unless.search(code):
        return
    starts = {match.start(): match for match in routes}
    mounts = {match.start(): match for match in style.prefix.finditer(code)} if style.prefix else {}
    line = at = 0
    for start, match in sorted((starts | mounts).items()):
        line, at = line + code.count(b"\n", at, start), start
        groups = _groups(match)
        own, router = groups.get("path", _path_argument(groups.get("arguments", ""))), groups.get("router", "")
        if start in mounts:
            prefixes[router] = _joined(prefixes.get(groups.get("parent", "?"), ""), own)[:_LONGEST]
            continue
        stated = _METHOD.findall(groups.get("arguments", "") + " " + own.rpartition(" /")[0])
        method = groups.get("method", "").upper()
        method = ",".join(stated) or (ANY if method in _ANY_METHOD else _OTHER_NAMES.get(method, method))
        symbol = re.findall(rb"\w+", match[0][:_LONGEST])[0].decode()
        handler = groups.get("handler") or annotated_name(code, start)
        prefix, own = prefixes.get(router, ""), re.sub(r"\A[A-Z]+ ", "", own)
        full = _joined(prefix, own if prefix or own else style.default).replace("[action]", handler)
        controller = path.rpartition("/")[2].removesuffix("Controller.cs")
        yield Route(method, full.replace("[controller]", controller), line, symbol, handler)


def find_constants(dialect: Dialect, code: bytes) -> tuple[tuple[str, str], ...]:
    """Those that could be part of a route's path, each with its value in the form of `_path_argument`."""
    found = dialect.constants.findall(code) if dialect.constants else ()
    values = ((name.decode(), _path_argument(value.decode(errors="replace"))) for name, value in found)
    return tuple((name, value) for name, value in values if "/" in value or "<" in value)


class Constants:
    def __init__(self, by_path: Mapping[str, Sequence[tuple[str, str]]]) -> None:
        self._values: dict[str, dict[str, str]] = defaultdict(dict)
        for path, constants in by_path.items():
            for name, value in constants:
                self._values[name][path] = value

    def fill(self, route: Route, path: str) -> Route:
        """Put in each constant that this file defines, or that has one value wherever it is defined."""
        return route._replace(path=_joined("", self._filled(route.path, path, _CONSTANT_DEPTH)))

    def _filled(self, text: str, path: str, depth: int) -> str:
        def value(name: re.Match[str]) -> str:
            values = self._values.get(name[1], {})
            if not depth or (path not in values and len(set(values.values())) != 1):
                return name[0]
            home = path if path in values else next(iter(values))
            return self._filled(values[home], home, depth - 1)

        return _CONSTANT.sub(value, text, _CONSTANT_DEPTH)


def _groups(match: Any) -> dict[str, str]:
    groups = match.groupdict().items()
    return {name.decode(): text[:_LONGEST].decode(errors="replace") for name, text in groups if text is not None}


def _path_argument(arguments: str) -> str:
    """`BASE + "/x"` gives `<BASE>/x`."""
    expression = _PATH_ARGUMENT.search(arguments)
    terms = re.findall(_TERM, expression[1]) if expression else []
    return "".join(term[1:-1] if term[0] in "\"'" else f"<{term.rpartition('.')[2]}>" for term in terms)


def _joined(prefix: str, path: str) -> str:
    whole = "/".join(filter(None, (prefix.strip("/"), path.lstrip("/"))))
    return whole if whole.startswith("<") else "/" + whole
