"""The requests that a file says it handles."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from fumehood.analysis.anatomy.dialects import Dialect, RouteStyle, annotated_name

ANY = "ANY"
_METHOD = re.compile(r"\b(?:GET|POST|PUT|DELETE|PATCH)\b")
_ANY_METHOD = {"REQUEST", "API_ROUTE", "HANDLE", "HANDLEFUNC", "ALL", ""}
_OTHER_NAMES = {"ROUTE": "GET", "RESOURCE": "REST", "RESOURCES": "REST", "APIRESOURCE": "REST", "WEBSOCKET": "WS"}
_TERM = r"""(?:"[^"]*+"|'[^']*+'|[\w.]++)"""
_PATH_ARGUMENT = re.compile(rf"(?:\A|\b(?:value|path) ?[=:])[\s{{\[]*+({_TERM}(?:\s*+\+\s*+{_TERM})*+)(?! ?[=:])")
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
        full = _joined(prefixes.get(router, ""), re.sub(r"\A[A-Z]+ ", "", own))
        yield Route(method, full, line, symbol, groups.get("handler") or annotated_name(code, start))


def _groups(match: Any) -> dict[str, str]:
    groups = match.groupdict().items()
    return {name.decode(): text[:_LONGEST].decode(errors="replace") for name, text in groups if text is not None}


def _path_argument(arguments: str) -> str:
    """A constant is not looked up: `BASE + "/x"` gives `<BASE>/x`."""
    expression = _PATH_ARGUMENT.search(arguments)
    terms = re.findall(_TERM, expression[1]) if expression else []
    return "".join(term[1:-1] if term[0] in "\"'" else f"<{term.rpartition('.')[2]}>" for term in terms)


def _joined(prefix: str, path: str) -> str:
    whole = "/".join(filter(None, (prefix.strip("/"), path.lstrip("/"))))
    return whole if whole.startswith("<") else "/" + whole
