import contextlib
import itertools
import json

import pytest

from tests.http.harness import serving
from tests.support import PLUGINS


@pytest.fixture(autouse=True, scope="package")
def _no_tokens_of_the_developer(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.mktemp("config")))
        yield


@pytest.fixture
def write_policy(tmp_path):
    def write(policy, plugins=("examples",)):
        paths = [str(PLUGINS / f"{name}.py") for name in plugins]
        (tmp_path / "policy.toml").write_text(f"plugins = {json.dumps(paths)}\n{policy}", "utf-8")
        return tmp_path / "policy.toml"

    return write


@pytest.fixture
def serve_http(root, tmp_path, write_policy):
    """Start a real server with `policy` and the example plugins. Unless the policy has roots, `root` is the one."""
    numbers = itertools.count()

    def start(policy="", *options, plugins=("examples",), **keywords):
        log = tmp_path / f"server{next(numbers)}.log"
        return stack.enter_context(
            serving(log, "--policy", write_policy(policy, plugins), *options, cwd=root, **keywords)
        )

    with contextlib.ExitStack() as stack:
        yield start
