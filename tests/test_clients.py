"""The official clients get the same numbers as the command line."""

import json
import os
import shutil
import subprocess

import anyio
import mcp
import pytest

from tests.client import FUMEHOOD
from tests.support import HOME, fumehood, need

CLIENTS = HOME / "tests" / "clients"
TREE = HOME / "server"
COMMAND = [*FUMEHOOD, "--root", str(TREE)]


@pytest.fixture(scope="module")
def expected():
    stats = json.loads(fumehood("call", "codeStats", TREE, "--json").stdout)
    assert stats["total"]["code"] > 500
    return stats


def node(*arguments, **environment):
    need(shutil.which("node") and (CLIENTS / "node_modules").exists(), "Node.js and npm")
    environment = {**os.environ, **environment}
    done = subprocess.run(
        ["node", *arguments], cwd=CLIENTS, env=environment, capture_output=True, check=False, timeout=120
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout), done.stderr


@pytest.mark.parametrize(("mode", "revision"), [("legacy", "2025-11-25"), ("auto", "2026-07-28")])
def test_python_sdk(expected, mode, revision):
    async def use():
        server = mcp.StdioServerParameters(command=COMMAND[0], args=COMMAND[1:])
        async with mcp.Client(server, mode=mode, read_timeout_seconds=60) as client:
            await client.list_tools()
            await client.read_resource("mcp://system/info")
            assert (await client.call_tool("readFile", {"path": "missing"})).is_error
            return client.protocol_version, (await client.call_tool("codeStats", {})).structured_content

    assert anyio.run(use) == (revision, expected)


@pytest.mark.parametrize("flavour", ["1.x", "2.x", "stateless"])
def test_typescript_sdk(expected, flavour):
    assert node("count.js", flavour, *COMMAND)[0] == expected


def test_inspector_finds_no_fault_in_the_schemas(tmp_path):
    config = tmp_path / "servers.json"
    config.write_text(json.dumps({"mcpServers": {"it": {"command": COMMAND[0], "args": COMMAND[1:]}}}), "utf-8")
    arguments = ["--cli", "--config", config, "--server", "it", "--method", "tools/list", "--strict"]
    listing, complaints = node(
        "node_modules/.bin/mcp-inspector", *arguments, MCP_INSPECTOR_SECRET_STORE="memory", HOME=str(tmp_path)
    )
    assert "codeStats" in [tool["name"] for tool in listing["tools"]]
    assert b"warning" not in complaints.lower()
