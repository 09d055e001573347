"""A bare MCP client on pipes, for tests and benchmarks. It adds next to nothing to what it measures."""

import itertools
import json
import subprocess
import sys

import psutil

FUMEHOOD = [sys.executable, "-I", "-m", "fumehood.cli"]
STATELESS = "2026-07-28"
META = {"io.modelcontextprotocol/protocolVersion": STATELESS, "io.modelcontextprotocol/clientCapabilities": {}}


class ToolFailed(Exception):
    pass


class Client:
    """Speaks the stateless revision until `initialize` is called."""

    def __init__(self, *arguments, command=FUMEHOOD, **popen):
        self.process = subprocess.Popen(
            [*command, *map(str, arguments)], stdin=subprocess.PIPE, stdout=subprocess.PIPE, **popen
        )
        self.meta = META
        self.notifications = []
        self._ids = itertools.count()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        try:
            self.process.communicate(timeout=15)
        except (subprocess.TimeoutExpired, ValueError):
            self.process.kill()
            self.process.wait()
            self.process.stdout.close()

    def descendants(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def send(self, message):
        self.process.stdin.write((message if isinstance(message, bytes) else json.dumps(message).encode()) + b"\n")
        self.process.stdin.flush()

    def receive(self):
        """The next message that is not a notification."""
        while "method" in (message := json.loads(self.process.stdout.readline())):
            self.notifications.append(message)
        return message

    def notify(self, method, **params):
        self.send({"jsonrpc": "2.0", "method": method, "params": params})

    def start(self, method, **params):
        """Send a request, and return its id without waiting."""
        request_id = next(self._ids)
        params["_meta"] = self.meta | params.get("_meta", {})
        self.send({"jsonrpc": "2.0", "id": request_id, "method": method, "params": params})
        return request_id

    def request(self, method, **params):
        request_id = self.start(method, **params)
        response = self.receive()
        assert response["id"] == request_id, response
        return response

    def initialize(self, revision):
        self.meta = {}
        client = {"name": "tests", "version": "1"}
        response = self.request("initialize", protocolVersion=revision, capabilities={}, clientInfo=client)
        self.notify("notifications/initialized")
        return response["result"]

    def result(self, tool, /, **arguments):
        response = self.request("tools/call", name=tool, arguments=arguments)
        assert "result" in response, response
        return response["result"]

    def call(self, tool, /, **arguments):
        """The structured result of a call that must succeed."""
        result = self.result(tool, **arguments)
        if result["isError"]:
            raise ToolFailed(result["content"][0]["text"])
        return result["structuredContent"]

    def error(self, tool, /, **arguments):
        """The text of a call that must fail."""
        result = self.result(tool, **arguments)
        assert result["isError"], result
        assert "structuredContent" not in result
        return result["content"][0]["text"]

    def pages(self, tool, /, **arguments):
        pages = [self.call(tool, **arguments)]
        while "nextCursor" in pages[-1]:
            pages.append(self.call(tool, **arguments, cursor=pages[-1]["nextCursor"]))
        return pages
