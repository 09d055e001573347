import itertools

import pytest

from tests.client import Client
from tests.support import write_tree


class Bench:
    """One server for many small projects. They are inert text that nothing ever runs."""

    def __init__(self, client, root):
        self.client, self.root = client, root
        self._numbers = itertools.count()

    def make(self, files, links=()):
        folder = self.root / f"p{next(self._numbers)}"
        folder.mkdir()
        write_tree(folder, files)
        for name, target in dict(links).items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).symlink_to(target)
        return folder

    def call(self, tool, files, links=()):
        """The whole result, with paths relative to the project."""
        folder = self.make(files, links)
        result = self.client.call(tool, path=folder.name, maxBytes=1_000_000)
        return _relative(result, folder.name + "/")


def _relative(data, prefix):
    if isinstance(data, dict):
        return {key: _relative(value, prefix) for key, value in data.items()}
    if isinstance(data, list):
        return [_relative(value, prefix) for value in data]
    return data.removeprefix(prefix) if isinstance(data, str) else data


@pytest.fixture(scope="package")
def bench(tmp_path_factory):
    root = tmp_path_factory.mktemp("checks")
    with Client("--root", root) as client:
        yield Bench(client, root)
