import itertools

import pytest

from tests.client import Client
from tests.support import write_tree


@pytest.fixture(scope="package")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("audited")
    with Client("--root", folder) as client:
        yield folder, client


@pytest.fixture(scope="package")
def place(served):
    """Write files to a new folder of the shared root."""
    numbers = itertools.count()

    def write(files):
        folder = served[0] / f"p{next(numbers)}"
        folder.mkdir()
        return write_tree(folder, files)

    return write


@pytest.fixture(scope="package")
def audit(served, place):
    """Audit a folder of the shared root, or a new one with these files."""

    def run(files, **arguments):
        folder = place(files) if isinstance(files, dict) else files
        return served[1].call("analyzeProject", path=str(folder), **arguments)

    return run
