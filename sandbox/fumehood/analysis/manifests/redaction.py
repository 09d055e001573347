"""Manifests are parsed unmasked, so every piece of their text passes through here on its way to a result."""

import re
from functools import lru_cache

from fumehood.toolkit.masking import mask

MAX_SHOWN = 300

_SCANNED = 4000
_AUTHORITY = re.compile(r"(?<=://)(?!git@)(?:[^/\s]*|[^/\s:]*:(?!\d+/)[^\s@]*)@")
_BARE_USER = re.compile(r"^[\w.%-]+:[^\s@/]+@(?=[\w-]+\.[\w.-]+[:/])")
_QUERY = re.compile(r"\?[^#\s]*=[^#\s]*")
_VERSION = re.compile(r"[v^~]?\d{1,4}(?:\.\d{1,8}){1,3}(?:[.+-][\w.+-]{1,20})?")
_COORDINATES = re.compile(r"\w+\.[\w.-]+:[\w.-]+(?::\S+)?")


@lru_cache(maxsize=4096)
def redact(text: str) -> str:
    """Without an address's user, password and query, with secrets masked, and cut to a readable length."""
    if _VERSION.fullmatch(text):
        return text
    if len(text) > _SCANNED:
        return "[too long to show]"
    if "/" in text:
        text = _QUERY.sub("?[masked]", _BARE_USER.sub("[masked]@", _AUTHORITY.sub("[masked]@", text)))
    text = mask(text, "as.code")  # read as a setting, `io.jsonwebtoken:jjwt` would look like a token
    return text if len(text) <= MAX_SHOWN else text[:MAX_SHOWN] + "…"


def is_secret(name: str, value: str) -> bool:
    """Whether a variable holds what masking would hide. Such a one is never filled in."""
    if _VERSION.fullmatch(value) or _COORDINATES.fullmatch(value):  # libraries are called `credentials`, too
        return False
    setting = f'{name}="{value[:MAX_SHOWN]}"'
    return mask(setting) != setting
