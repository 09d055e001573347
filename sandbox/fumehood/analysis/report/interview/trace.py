"""Choose the request that is most worth walking through."""

import re
from functools import cache, partial
from typing import NamedTuple

from fumehood.analysis.anatomy.routes import Route
from fumehood.analysis.anatomy.scan import code_lines_of
from fumehood.analysis.report.dossier import Dossier
from fumehood.analysis.report.functions import Functions, Placed, is_grab_bag, stem_of
from fumehood.toolkit import Unreadable

ROUTES_TRIED = 400
WRITING_BONUS = 3
_FOR_SHOW = ("/demo", "/test", "/example")
_CALL = re.compile(rb"\b(\w{3,80})(?:\.|->|::)(\w{1,80})\(")


class Trace(NamedTuple):
    path: str
    route: Route
    handler: Placed | None
    callee: Placed | None
    """The most complex function in another file that the handler calls."""

    @property
    def end(self) -> Placed | None:
        """Where the work is done: in the handler, unless that hands it on."""
        if self.callee and self.handler and self.callee.function.lines > self.handler.function.lines:
            return self.callee
        return self.handler

    @property
    def writes(self) -> bool:
        return any(method in self.route.method for method in ("POST", "PUT", "PATCH", "DELETE"))

    @property
    def interest(self) -> int:
        steps = [each.function for each in (self.handler, self.callee) if each]
        return sum(each.cyclomatic + each.lines // 10 for each in steps) + WRITING_BONUS * self.writes


def best_trace(dossier: Dossier) -> Trace | None:
    functions, read = dossier.functions, cache(partial(_lines, dossier))
    traces = []
    for path, route in dossier.routes[:ROUTES_TRIED]:
        if route.handler:
            handler = functions.meant_by(re.split(r"\W", route.handler)[-1], path, route.line)
        else:  # written in place
            handler = next((each for each in functions.by_path.get(path, ()) if each.function.line == route.line), None)
        body = read(handler.path)[handler.function.line : handler.last_line + 1] if handler else []
        traces.append(Trace(path, route, handler, handler and _callee(functions, handler, b"\n".join(body))))
    return max(traces, key=lambda trace: (not trace.route.path.startswith(_FOR_SHOW), trace.interest), default=None)


def _lines(dossier: Dossier, path: str) -> list[bytes]:
    try:
        return code_lines_of(dossier.project, path, dossier.sources[path].language)
    except Unreadable:
        return []


def _callee(functions: Functions, handler: Placed, body: bytes) -> Placed | None:
    """Without types, a call counts only if its receiver is named after the class or the file of a function."""
    found = []
    for receiver, name in dict.fromkeys(_CALL.findall(body)):
        word = receiver.decode().replace("_", "").lower()
        for each in functions.by_name.get(name.decode(), ()):
            owner = (each.function.owner or stem_of(each.path)).replace("_", "").lower().removesuffix("impl")
            if each.path != handler.path and owner.endswith(word) and not is_grab_bag(each.path):
                found.append(each)
    return max(found, key=lambda each: each.function.cyclomatic, default=None)
