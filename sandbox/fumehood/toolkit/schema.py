"""JSON Schemas in the plain form that every real client takes: no references, optional by omission."""

from typing import Any, Literal

from pydantic import BaseModel


def flat_schema(model: type[BaseModel], mode: Literal["validation", "serialization"]) -> dict[str, Any]:
    schema = model.model_json_schema(mode=mode)
    definitions = schema.pop("$defs", {})
    schema.pop("description", None)

    def flatten(node: dict[str, Any], within: tuple[str, ...], optional: bool = False) -> dict[str, Any]:
        node = dict(node)
        if optional and "anyOf" in node:
            choices = [choice for choice in node.pop("anyOf") if choice != {"type": "null"}]
            node |= choices[0] if len(choices) == 1 else {"anyOf": choices}
        if reference := node.pop("$ref", None):
            name = reference.rpartition("/")[2]
            if name in within:  # a recursive type cannot be written out
                return {"type": "object"}
            return flatten({**definitions[name], **node}, (*within, name))
        for key in ("title", "discriminator"):
            node.pop(key, None)
        if node.get("default") is None or mode == "serialization":
            node.pop("default", None)
        if isinstance(node.get("additionalProperties"), bool):
            del node["additionalProperties"]
        if "properties" in node:
            required = node.get("required", ())
            members = node["properties"].items()
            node["properties"] = {key: flatten(value, within, key not in required) for key, value in members}
        for key in ("items", "additionalProperties"):
            if key in node:
                node[key] = flatten(node[key], within)
        for key in ("anyOf", "oneOf", "prefixItems"):
            if key in node:
                node[key] = [flatten(choice, within) for choice in node[key]]
        if node.get("type") == "array":
            node.setdefault("items", {})
        return node

    return flatten(schema, ())
