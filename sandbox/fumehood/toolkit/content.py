"""MCP content blocks, for tools and prompts that return something other than a value. Binary data is base64."""

from typing import Literal

from pydantic import ConfigDict

from fumehood.toolkit.result import Model, Omittable


class _Block(Model):
    model_config = ConfigDict(defer_build=True)  # few calls use these, and start-up would pay for all


class Text(_Block):
    type: Literal["text"] = "text"
    text: str


class Image(_Block):
    type: Literal["image"] = "image"
    data: str
    mime_type: str


class Audio(_Block):
    type: Literal["audio"] = "audio"
    data: str
    mime_type: str


class ResourceContents(_Block):
    uri: str
    mime_type: Omittable[str] = None
    text: Omittable[str] = None
    blob: Omittable[str] = None


class EmbeddedResource(_Block):
    type: Literal["resource"] = "resource"
    resource: ResourceContents


class ResourceLink(_Block):
    type: Literal["resource_link"] = "resource_link"
    uri: str
    name: str


Content = Text | Image | Audio | EmbeddedResource | ResourceLink
