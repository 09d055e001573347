"""One Python requirement, such as `name[extra]>=1; marker` or `name @ url`."""

import re

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from fumehood.analysis.manifests.files import Files
from fumehood.analysis.manifests.model import Entry, Place, Scope

_WRITTEN = re.compile(r"[\w.-]+\s*(?:\[[^\]]*\])?\s*\(?([^;)]*)")
_PIN = re.compile(r"={2,3}\s*([^\s,*]+)")


def set_specifier(entry: Entry, written: str) -> Entry:
    entry.declared = entry.version = written or None
    return entry.pin(pin[1]) if (pin := _PIN.fullmatch(written)) else entry


def named(name: str, place: Place, scope: Scope, group: str | None = None) -> Entry:
    return Entry("pypi", canonicalize_name(name), *place, scope, group)


def requirement(files: Files, text: str, place: Place, scope: Scope, group: str | None = None) -> list[Entry]:
    """One entry, or none and a report."""
    try:
        parsed = Requirement(text)
    except (InvalidRequirement, RecursionError):
        files.report(place, "not a valid requirement")
        return []
    entry = named(parsed.name, place, scope, group)
    entry.condition = str(parsed.marker) if parsed.marker else None
    if parsed.url:
        entry.declared = parsed.url
        return [from_url(entry, parsed.url)]
    written = _WRITTEN.match(text.strip())
    return [set_specifier(entry, written[1].strip() if written else "")]


def from_url(entry: Entry, url: str) -> Entry:
    is_local = url.startswith("file:") or ":" not in url
    return entry.from_folder(re.sub(r"^file:(//)?", "", url)) if is_local else entry.from_address(url)
