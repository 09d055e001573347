"""What the right-hand side of a package.json dependency means."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import unquote

from fumehood.analysis.manifests.locks import Lock, Locked
from fumehood.analysis.manifests.model import Entry, source_of

SECTIONS = ("dependencies", "optionalDependencies", "peerDependencies")
"""What an installed package needs."""

_EXACT = re.compile(r"=?\s*v?(\d+\.\d+\.\d+(?:[-+][\w.+-]+)?)")
_FOLDER = re.compile(r"(?:file|link|portal):(.*)|((?:\.\.?|~)?/.*|\.\.?)")
_GITHUB = re.compile(r"[\w.-]+/[\w.-]+(?:#.*)?")
_ADDRESS = re.compile(r"[a-z+]+://|git@|(?:github|gitlab|bitbucket|gist):")


@dataclass
class NodeLock(Lock):
    installed: Callable[[str, str, str], str | None] = lambda _folder, _name, _spec: None
    """From a member's folder, and a name and range as it writes them, to a key."""
    members: frozenset[str] = frozenset()
    """The folders of the workspace, if the format lists them."""


def split_name(text: str) -> tuple[str, str]:
    """`@scope/name@rest`."""
    at = text.find("@", 1)
    return (text, "") if at < 0 else (text[:at], text[at + 1 :])


def apply_spec(entry: Entry, spec: str) -> None:
    if spec.startswith("patch:"):  # yarn's `patch:name@range#file`
        spec = unquote(split_name(spec.removeprefix("patch:").partition("#")[0])[1])
    if spec.startswith("npm:"):
        aliased = spec.removeprefix("npm:")
        entry.name, spec = split_name(aliased) if aliased[:1].isalpha() or aliased[:1] == "@" else (entry.name, aliased)
    if spec.startswith("workspace:"):
        entry.source = "module"
    elif folder := _FOLDER.fullmatch(spec):
        entry.from_folder(folder[1] or folder[2] or ".")
    elif _ADDRESS.match(spec):
        entry.from_address(spec)
    elif _GITHUB.fullmatch(spec):
        entry.from_address(f"github:{spec}")
    elif exact := _EXACT.fullmatch(spec):
        entry.pin(exact[1], entry.version_from)
    elif ":" in spec:
        entry.unresolved = "its protocol is not one that is followed"
    else:
        entry.version = spec or "*"


def note_origin(package: Locked, resolved: str) -> Locked:
    """A registry's tarballs all lie under `/-/`."""
    if resolved.startswith(("workspace:", "link:")):
        package.source = "module"
    elif resolved.startswith(("file:", "portal:")):
        package.source, package.location = "path", resolved.partition(":")[2]
    elif _ADDRESS.match(resolved) and "/-/" not in resolved and "/download/" not in resolved:
        package.source, package.location = source_of(resolved), resolved
    return package
