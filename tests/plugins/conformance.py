"""The tools, resources and prompts that the official conformance suite asks for by name."""

import base64
import time

from fumehood.toolkit import (
    Audio,
    Content,
    EmbeddedResource,
    Image,
    Progress,
    ResourceContents,
    Text,
    ToolError,
    prompt,
    resource,
    tool,
)

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg=="
SILENCE = "UklGRiQAAABXQVZFZm10IBAAAAABAAEAQB8AAEAfAAABAAgAZGF0YQAAAAA="
PICTURE = Image(data=PIXEL, mime_type="image/png")


def embedded(uri):
    return EmbeddedResource(resource=ResourceContents(uri=uri, mime_type="text/plain", text="Embedded words."))


@tool(name="test_simple_text", description="Text.")
def simple_text() -> Text:
    return Text(text="This is a simple text response for testing.")


@tool(name="test_image_content", description="An image.")
def image_content() -> Image:
    return PICTURE


@tool(name="test_audio_content", description="A sound.")
def audio_content() -> Audio:
    return Audio(data=SILENCE, mime_type="audio/wav")


@tool(name="test_embedded_resource", description="A resource.")
def embedded_resource() -> EmbeddedResource:
    return embedded("test://embedded-resource")


@tool(name="test_multiple_content_types", description="Text, an image and a resource.")
def multiple_content_types() -> list[Content]:
    return [Text(text="Multiple content types test:"), PICTURE, embedded("test://mixed-content-resource")]


@tool(name="test_error_handling", description="A failure.")
def error_handling() -> Text:
    raise ToolError("This tool intentionally returns an error for testing")


@tool(name="test_tool_with_progress", description="Progress.")
def with_progress(progress: Progress) -> Text:
    for done in (0, 50, 100):
        progress(done, 100)
        time.sleep(0.05)
    return Text(text="Done.")


@tool(name="test_logging_tool", description="Sends no log message, since none was asked for.")
def logging_tool() -> Text:
    return Text(text="Done.")


@tool(name="test_streaming_elicitation", description="Sends no request of its own.")
def streaming_elicitation() -> Text:
    return Text(text="Done.")


@tool(name="test_missing_capability", description="For clients that sample.", client_capabilities=["sampling"])
def missing_capability() -> Text:
    return Text(text="Done.")


@resource(uri="test://static-text", description="Text.")
def static_text() -> str:
    return "This is the content of the static text resource."


@resource(uri="test://static-binary", description="Bytes.", mime_type="image/png")
def static_binary() -> bytes:
    return base64.b64decode(PIXEL)


@resource(uri="test://template/{id}/data", description="A template.")
def template(id: str) -> str:  # noqa: A002
    return f"Data for ID: {id}"


@prompt(name="test_simple_prompt", description="No arguments.")
def simple_prompt() -> str:
    return "This is a simple prompt for testing."


@prompt(name="test_prompt_with_arguments", description="Two arguments.")
def prompt_with_arguments(arg1: str, arg2: str) -> str:
    return f"Prompt with arguments: arg1='{arg1}', arg2='{arg2}'"


@prompt(name="test_prompt_with_embedded_resource", description="A resource.")
def prompt_with_embedded_resource(resourceUri: str) -> list[Content]:
    return [embedded(resourceUri), Text(text="Please process the embedded resource above.")]


@prompt(name="test_prompt_with_image", description="An image.")
def prompt_with_image() -> list[Content]:
    return [PICTURE, Text(text="Please analyze the image above.")]
