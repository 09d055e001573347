"""JSON, with the comments and trailing commas that editors and lock files allow."""

import json
import re
from typing import Final

from fumehood.analysis.formats.node import Malformed, Node, check_depth

_TOKEN: Final = re.compile(
    r'[ \t\r]*+("(?:[^"\\\n]++|\\.)*+"|[{}\[\]:,\n]|[\w.+-]++|//.*|/\*(?s:.*?)(?:\*/|\Z)|[^ \t\r]|\Z)'
)
_LITERAL: Final = re.compile(r"true|false|null|-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?")
_VALUE: Final = "a value"
_KEY: Final = "a quoted name"
_COLON: Final = "a colon"
_COMMA: Final = "a comma or a closing bracket"


def _string(token: str, line: int) -> str:
    if "\\" not in token:
        return token[1:-1]
    try:
        value: str = json.loads(token, strict=False)
    except ValueError:
        raise Malformed(line, "not valid JSON (a bad escape in a string)") from None
    return value.encode(errors="replace").decode()  # half of a surrogate pair could not be sent on


def parse_json(text: str) -> Node:
    document = parent = Node("", 1)
    stack: list[tuple[Node, str]] = []
    closer = name = ""
    wanted = _VALUE
    line, name_line = 1, 0
    for match in _TOKEN.finditer(text):
        token: str = match.group(1)
        is_string = len(token) > 1 and token.startswith('"')
        if token == "\n":
            line += 1
        elif is_string and wanted is _KEY:
            name, name_line, wanted = _string(token, line), line, _COLON
        elif token == ":" and wanted is _COLON:
            wanted = _VALUE
        elif token == "," and wanted is _COMMA and stack:
            wanted = _KEY if closer == "}" else _VALUE
        elif wanted is _VALUE and (is_string or token in ("{", "[") or _LITERAL.fullmatch(token)):
            node = Node(name, name_line or line, "", line)
            parent.add(node)
            name, name_line, wanted = "", 0, _COMMA
            if is_string:
                node.text = _string(token, line)
            elif token in ("{", "["):
                stack.append((parent, closer))
                check_depth(len(stack), line)
                parent = node
                closer, wanted = ("}", _KEY) if token == "{" else ("]", _VALUE)
            elif token != "null":
                node.text = token
        elif stack and token == closer and not name_line:
            parent, closer = stack.pop()
            wanted = _COMMA
        elif token.startswith(("//", "/*")):
            line += token.count("\n")
        elif token:
            raise Malformed(line, f"not valid JSON (expected {wanted if stack or wanted is _VALUE else 'the end'})")
    if stack or not document.children:
        raise Malformed(text.rstrip().count("\n") + 1, "not valid JSON (it ends too soon)")
    return document.children[0]
