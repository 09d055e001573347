"""The steps by which a worker gives up its rights during a call."""

from collections.abc import Sequence
from typing import Protocol

from fumehood.toolkit.grant import Limits
from fumehood.toolkit.parallel import Helpers


class Cage(Protocol):
    """`folder` is below `root`, and is empty or ends in a slash. `paths` are below `folder`."""

    def limit(self, limits: Limits) -> None:
        """Take on the call's limits of memory and time."""

    def narrow(self, root: str, folder: str) -> None:
        """Before listing: give up everything outside the folder."""

    def lock(self, root: str, folder: str, paths: Sequence[str]) -> Helpers:
        """Before parsing: give up all but reading these files and whole folders."""
