import contextlib
import itertools
import json
import os

import pytest
from hypothesis import settings

from tests.client import Client
from tests.support import PLUGINS

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
os.environ.setdefault("DOCKER_HOST", "unix:///nonexistent/docker.sock")  # tests touch no engine unasked


@pytest.fixture
def root(tmp_path):
    (tmp_path / "root").mkdir()
    return tmp_path / "root"


@pytest.fixture
def serve(root, tmp_path):
    """Start a real server on `root`. `policy` is TOML, and `plugins` are names in tests/plugins."""
    numbers = itertools.count()

    def start(*options, policy="", plugins=(), roots=None, **popen):
        if policy or plugins:
            file = tmp_path / f"policy{next(numbers)}.toml"
            paths = [str(PLUGINS / f"{name}.py") for name in plugins]
            file.write_text(f"plugins = {json.dumps(paths)}\n{policy}", "utf-8")
            options = (*options, "--policy", file)
        root_options = [word for each in ([root] if roots is None else roots) for word in ("--root", each)]
        return stack.enter_context(Client(*root_options, *options, **popen))

    with contextlib.ExitStack() as stack:
        yield start
