"""Names that are already known, in a form that a Walker can list as it lists a disk."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

Kind = Literal["file", "folder", "link", "special"]


class Entry(NamedTuple):
    """What a walk asks of an `os.DirEntry`."""

    name: str
    kind: Kind

    def is_symlink(self) -> bool:
        return self.kind == "link"

    def is_file(self) -> bool:
        return self.kind == "file"

    def is_dir(self) -> bool:
        return self.kind == "folder"


class Tree:
    """Folders that the paths imply are there too. As a key, a folder is empty or ends in a slash."""

    def __init__(self, paths: Iterable[tuple[str, Kind]]) -> None:
        self.folders: dict[str, list[Entry]] = {"": []}
        for path, kind in paths:
            if kind == "folder":
                self._entries(path + "/")
            else:
                self._add(path, kind)

    def _add(self, path: str, kind: Kind) -> None:
        start = path.rfind("/") + 1
        self._entries(path[:start]).append(Entry(path[start:], kind))

    def _entries(self, folder: str) -> list[Entry]:
        if folder not in self.folders:
            self._add(folder[:-1], "folder")
            self.folders[folder] = []
        return self.folders[folder]
