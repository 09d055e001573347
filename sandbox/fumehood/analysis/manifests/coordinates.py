"""What Maven and Gradle share: versions that may be ranges, and BOMs that lie outside the repository."""

import re
from collections.abc import Iterable
from itertools import takewhile

from fumehood.analysis.manifests.model import Entry
from fumehood.analysis.manifests.variables import Text

MANAGERS_SHOWN = 4

_ONE_RELEASE = re.compile(r"\[([^,\[\]]+)\]")
_RANGE = re.compile(r"[\[\](),*]|\+$|^latest\.|^LATEST$|^RELEASE$")


def set_version(entry: Entry, version: Text) -> None:
    """Maven, Gradle and NuGet write ranges alike, and all take a plain version as that release."""
    if version.problem:
        entry.unresolved = version.problem
    elif version.text:
        bracketed = _ONE_RELEASE.fullmatch(version.text)
        entry.pin(bracketed[1] if bracketed else version.text, version.place)
        entry.exact = bool(bracketed) or not _RANGE.search(version.text)


def set_managers(entry: Entry, candidates: Iterable[str]) -> None:
    """Name the remote parents and BOMs that may hold a missing version.

    Those with the most similar name come first, then those that manage a whole platform and not one library.
    """
    ranked = sorted(dict.fromkeys(candidates), key=lambda name: (-_shared_words(name, entry.name), "-bom" in name))
    if len(ranked) > MANAGERS_SHOWN:
        ranked[MANAGERS_SHOWN - 1 :] = [f"one of {len(ranked) - MANAGERS_SHOWN + 1} other BOMs"]
    entry.managed_by = ranked or None


def _shared_words(first: str, second: str) -> int:
    """Beyond the first, as `org` and `com` say nothing."""
    pairs = zip(re.split("[.:-]", first), re.split("[.:-]", second), strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs))[1:])
