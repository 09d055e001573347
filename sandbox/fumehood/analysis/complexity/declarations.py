"""Read a declaration's name and parameters from the nodes that a query captured for it."""

from collections.abc import Mapping

from tree_sitter import Node

Captures = dict[str, list[Node]]

ANONYMOUS = "(anonymous)"
_BRACKETS = frozenset("()[]|")


def text_of(node: Node) -> str:
    """A name, which in JavaScript may be a string."""
    return (node.text or b"").decode(errors="replace").strip("'\"")


def bare_name(node: Node) -> str:
    """`List` for `*List[T]`, `&List<T>` or `a::List`."""
    while node.named_child_count:
        node = node.child_by_field_name("name") or node.child_by_field_name("type") or node.named_children[0]
    return text_of(node)


def unwrap_declarator(node: Node) -> Captures:
    """Find the name, owner and parameters in C's `*(*A::B::name(int))(void)`, which nests deeper than a query sees."""
    found: Captures = {}
    while True:
        if parameters := node.child_by_field_name("parameters"):
            found["parameters"] = [parameters]
        if scope := node.child_by_field_name("scope"):
            found["owner"] = [scope]
        inner = node.child_by_field_name("declarator") or node.child_by_field_name("name")
        if inner is None and node.type.endswith("declarator") and node.named_child_count:
            inner = node.named_children[-1]
        if inner is None:
            return found | {"name": [node]}
        if node.type == "operator_cast":
            return found | {"name": [node.children[0]]}
        node = inner


def count_parameters(parameters: Node, corrections: Mapping[int, int]) -> int:
    """Go by the commas, since some grammars spread one parameter over several nodes."""
    count = 0
    expects_one = True
    for child in parameters.children or [parameters]:
        kind = child.type
        if kind == ",":
            expects_one = True
        elif kind not in _BRACKETS and not child.is_extra:
            count += expects_one + corrections.get(child.id, 0)
            expects_one = False
    return count
