"""Read a file that may be source code."""

from fumehood.analysis.source.languages import Language, identify
from fumehood.toolkit import Reader, Unreadable
from fumehood.toolkit.reader import BINARY


def read_identified(reader: Reader, path: str) -> tuple[bytes, Language | None]:
    """The file as unmasked UTF-8, and its language. A binary file is unreadable only if its name promised text."""
    name = path[path.rfind("/") + 1 :]
    try:
        data = reader.read_source(path)
    except Unreadable as error:
        if error.reason == BINARY and identify(name, b"") is None:
            return b"", None
        raise
    return data, identify(name, data)
