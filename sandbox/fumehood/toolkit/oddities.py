"""The reasons for which an archive's entry is named in `skipped`. No honest packer writes the first three."""

from typing import Final

ESCAPING: Final = "an archive entry whose path climbs out with .."
ABSOLUTE: Final = "an archive entry with an absolute path"
DUPLICATE: Final = "the archive holds this name more than once; only the last was read"
ENCRYPTED: Final = "an encrypted archive entry"
BOMB: Final = "an archive entry that expands beyond all proportion"

THE_REST = "…/"
"""Stands in `skipped` for the entries that were lost, whose names are not known."""
