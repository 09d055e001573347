"""XML as build tools read it: HTML entities are known, prefixes are dropped, and nothing is fetched or expanded."""

import pyexpat
import re
from html.entities import html5

from fumehood.analysis.formats.node import Malformed, Node, check_depth

# The text is decoded already, so what its declaration says of the encoding no longer matters.
_DECLARATION = re.compile(r"\A\s*<\?xml\s[^>]*\?>")
_NAMED_ENTITY = re.compile(r"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(\w{2,32};)", re.DOTALL)


def _numeric(match: re.Match[str]) -> str:
    characters = html5.get(match[2])
    return "".join(f"&#{ord(character)};" for character in characters) if characters else match[0]


def parse_xml(text: str) -> Node:
    """The root element. An element's text is trimmed, and its attributes are fields named `@name`."""
    parser = pyexpat.ParserCreate("utf-8")
    parser.buffer_text = True
    parser.specified_attributes = True  # defaults from a DTD would multiply with the elements
    document = Node("", 1)
    stack: list[tuple[Node, list[str]]] = [(document, [])]

    def start(tag: str, attributes: dict[str, str]) -> None:
        node = Node(tag.rpartition(":")[2], parser.CurrentLineNumber)
        check_depth(len(stack), node.line)
        for name, value in attributes.items():
            node.fields["@" + name] = Node("@" + name, node.line, value)
        stack[-1][0].add(node)
        stack.append((node, []))

    def characters(piece: str) -> None:
        stack[-1][1].append(piece)

    def end(_tag: str) -> None:
        node, pieces = stack.pop()
        whole = "".join(pieces)
        node.text = whole.strip()
        if node.text:
            node.text_line += whole.count("\n", 0, whole.index(node.text[0]))

    def refuse_entity(*_declaration: object) -> None:
        raise Malformed(parser.CurrentLineNumber, "declares an XML entity, which is never expanded")

    parser.StartElementHandler = start
    parser.EndElementHandler = end
    parser.CharacterDataHandler = characters
    parser.EntityDeclHandler = refuse_entity
    text = _DECLARATION.sub(lambda match: "\n" * match[0].count("\n"), text)
    try:
        parser.Parse((_NAMED_ENTITY.sub(_numeric, text) if "&" in text else text).encode(), True)
    except pyexpat.ExpatError as error:
        raise Malformed(error.lineno, f"not valid XML ({pyexpat.ErrorString(error.code)})") from None
    return document.children[0]
