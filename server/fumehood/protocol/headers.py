"""What Streamable HTTP's headers say of a message. With them, no server needs to have seen the handshake."""

import base64
import binascii
import secrets
from collections.abc import Mapping

from fumehood.protocol.codec import Message, Request
from fumehood.protocol.errors import HeaderMismatch, InvalidRequest
from fumehood.protocol.lifecycle import is_stateless, named_version, stateless_revision
from fumehood.protocol.revisions import REVISIONS, Revision

VERSION, METHOD, NAME, SESSION = "mcp-protocol-version", "mcp-method", "mcp-name", "mcp-session-id"
NAMING_PARAMS = {"tools/call": "name", "prompts/get": "name", "resources/read": "uri"}
"""The methods that run something, each with the parameter that says what."""
_ASSUMED = REVISIONS["2025-03-26"]


def new_session_id(revision: Revision) -> str:
    """Never stored, and no proof of anything.

    It keeps the request ids of one caller's clients apart, and recalls the revision for those that send no version.
    """
    return f"{revision.date}.{secrets.token_urlsafe(16)}"


def revision_of(message: Message | list[Message], headers: Mapping[str, str]) -> Revision:
    """`headers` has lower-case keys. Raises `ProtocolError`."""
    version = headers.get(VERSION)
    revision = REVISIONS.get(version or headers.get(SESSION, "").partition(".")[0])
    if isinstance(message, Request) and (is_stateless(message) or (revision and revision.is_stateless)):
        _check_agreement(message, headers)
        return stateless_revision(message)
    if version and not revision:
        raise InvalidRequest(f"Unsupported MCP-Protocol-Version. These are served: {', '.join(REVISIONS)}.")
    return revision or _ASSUMED


def _check_agreement(request: Request, headers: Mapping[str, str]) -> None:
    expected: dict[str, object] = {VERSION: named_version(request), METHOD: request.method}
    if request.method in NAMING_PARAMS:
        expected[NAME] = request.params.get(NAMING_PARAMS[request.method])
    for header, value in expected.items():
        if header not in headers or _unwrapped(headers[header]) != value:
            raise HeaderMismatch(f"The {header} header must be present, and agree with the body.")


def _unwrapped(value: str) -> str:
    if not (value.startswith("=?base64?") and value.endswith("?=")):
        return value
    try:
        return base64.b64decode(value[len("=?base64?") : -2], validate=True).decode()
    except (binascii.Error, ValueError):
        raise HeaderMismatch("A header's =?base64?...?= is not UTF-8 in Base64.") from None
