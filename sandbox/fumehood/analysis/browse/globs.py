"""The `glob` argument: a gitignore pattern, with the braces and prefixes that people add."""

import re

from fumehood.toolkit import ToolError
from fumehood.toolkit.patterns import Patterns

MAX_ALTERNATIVES = 256
_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")


def select(paths: list[str], glob: str | None, *, folders: bool = False) -> list[str]:
    """The paths that match `glob` or lie in a folder that does. A leading `!` selects the others."""
    if not glob:
        return paths
    lines, pending = [], [re.sub(r"^\./", "/", glob.removeprefix("!"))]
    while pending:
        line = pending.pop()
        if braces := _BRACES.search(line):
            pending += [line[: braces.start()] + part + line[braces.end() :] for part in braces[1].split(",")]
        else:
            lines.append(line)
        if len(lines) + len(pending) > MAX_ALTERNATIVES:
            raise ToolError(f"The glob has more than {MAX_ALTERNATIVES} alternatives. Use a simpler one.")
    patterns = Patterns(lines, folded=True)
    return [path for path in paths if patterns.selects(path, folders) != glob.startswith("!")]
