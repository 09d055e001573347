import itertools

import pytest

from tests.client import Client
from tests.support import write_tree


@pytest.fixture(scope="package")
def analyse(tmp_path_factory):
    """Write files into a new folder, and give the whole result for it. One real server answers for all tests."""
    root = tmp_path_factory.mktemp("projects")
    numbers = itertools.count()

    def call(files, **arguments):
        folder = write_tree(root / f"p{next(numbers)}", files)
        result = client.call("dependencyAnalysis", path=folder.name, maxBytes=2_000_000, **arguments)
        result["problems"] = {each["path"].partition("/")[2]: each["reason"] for each in result["skipped"]}
        return result

    with Client("--root", root) as client:
        yield call
