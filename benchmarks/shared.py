"""One HTTP server for 200 callers: with and without a flood, through a rolling restart, and against the Python SDK.

    .venv/bin/python -m benchmarks.shared

It takes about 90 seconds, all on loopback. nginx must be on PATH, or in $FUMEHOOD_TEST_PROGRAMS.
"""

import asyncio
import contextlib
import json
import random
import re
import shutil
import ssl
import statistics
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import psutil

from benchmarks.measure import heading, row
from tests.http.harness import free_port, headers_for, is_listening, running, serving, stateless, write_tokens
from tests.http.proxy import replicas
from tests.support import HOME, eventually, write_tree

CALLERS = [f"caller{number}" for number in range(200)]
FLOODER, *OTHERS = CALLERS
SECONDS = 12
PAUSE_SECONDS = 4
"""Each caller's mean time between calls, which makes 50 a second in all."""
FLOOD_CONNECTIONS = 64
POLICY = """
[auth]
tokens = "tokens.json"
[audit]
file = "audit.jsonl"
[roots]
mine = "inbox/{subject}"
[[access]]
subjects = ["*"]
tools = ["*"]
roots = ["mine"]
"""
SDK_SERVER = """
import json, sys, uvicorn
from mcp.server import Server
from mcp.types import ListToolsResult, Tool
tools = [Tool.model_validate(tool) for tool in json.load(open(sys.argv[2]))]
async def list_tools(context, params): return ListToolsResult(tools=tools)
app = Server("peer", on_list_tools=list_tools).streamable_http_app(stateless_http=True, json_response=True)
uvicorn.run(app, port=int(sys.argv[1]), log_level="warning")
"""


def request(caller: str, message: dict) -> bytes:
    body = json.dumps(message).encode()
    headers = headers_for(message) | {
        "Host": "localhost:1",
        "Authorization": f"Bearer fumehood_{caller}",
        "Accept": "application/json, text/event-stream",
        "Content-Type": "application/json",
        "Content-Length": len(body),
    }
    return "".join(["POST /mcp HTTP/1.1\r\n", *(f"{k}: {v}\r\n" for k, v in headers.items()), "\r\n"]).encode() + body


def reading(caller: str) -> bytes:
    """The same id and path for everyone, so that any crossing shows."""
    return request(caller, stateless("tools/call", name="readFile", arguments={"path": "note.txt"}))


@contextlib.asynccontextmanager
async def connected(port: int, tls: ssl.SSLContext | None = None):
    """A function from a request to its status and body. It never retries."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port, ssl=tls, server_hostname=tls and "localhost")

    async def ask(data: bytes) -> tuple[int, bytes]:
        writer.write(data)
        async with asyncio.timeout(30):
            head = await reader.readuntil(b"\r\n\r\n")
            return int(head[9:12]), await reader.readexactly(int(re.search(rb"(?i)content-length: (\d+)", head)[1]))

    with contextlib.closing(writer):
        yield ask


def verdict(caller: str, status: int, body: bytes) -> str:
    if status == 429 or b"Retry later" in body:
        return "retry later"
    if status != 200:
        return "lost"
    result = json.loads(body).get("result", {}).get("structuredContent", {})
    is_flooders_report = caller == FLOODER and "functions" in result
    return "right" if is_flooders_report or result.get("text") == f"This is for {caller}.\n" else "wrong"


async def ordinary_use(port: int, going: Callable[[], bool], tls: ssl.SSLContext | None = None):
    """The verdicts, and each call's milliseconds from when it was due."""
    verdicts, times = Counter(), []

    async def use(caller: str) -> None:
        chance = random.Random(caller)
        async with connected(port, tls) as ask:
            due = time.perf_counter() + 0.5
            while True:
                due += chance.expovariate(1 / PAUSE_SECONDS)
                while going() and (left := due - time.perf_counter()) > 0:  # noqa: ASYNC110
                    await asyncio.sleep(min(left, 0.5))
                if not going():
                    return
                try:
                    verdicts[verdict(caller, *await ask(reading(caller)))] += 1
                except (OSError, EOFError):
                    verdicts["lost"] += 1
                times.append((time.perf_counter() - due) * 1000)

    await asyncio.gather(*map(use, OTHERS))
    return verdicts, times


def for_seconds(seconds: float) -> Callable[[], bool]:
    end = time.monotonic() + seconds
    return lambda: time.monotonic() < end


def hammer(port: int, data: bytes, connections: int, seconds: float, judge: Callable[[int, bytes], object]) -> Counter:
    """Ask again the moment that each answer comes."""
    verdicts, going = Counter(), for_seconds(seconds)

    async def repeat() -> None:
        async with connected(port) as ask:
            while going():
                verdicts[judge(*await ask(data))] += 1

    async def run() -> None:
        await asyncio.gather(*(repeat() for _ in range(connections)))

    asyncio.run(run())
    return verdicts


def flood(port: int, tool: str) -> Counter:
    arguments = {"path": "note.txt" if tool == "readFile" else "code"}
    data = request(FLOODER, stateless("tools/call", name=tool, arguments=arguments))
    return hammer(port, data, FLOOD_CONNECTIONS, SECONDS, lambda *reply: verdict(FLOODER, *reply))


def report(run: str, verdicts: Counter, times: list[float], *more: object) -> None:
    cuts = statistics.quantiles(times, n=100) if times else [""] * 99
    row(run, *(verdicts[each] for each in ("right", "retry later", "wrong", "lost")), cuts[49], cuts[98], *more)


def load(home: Path) -> None:
    heading(
        "200 callers", "Run", "Right", "Retry later", "Wrong", "Lost", "p50 ms", "p99 ms", "Server MB, start to end"
    )
    with serving(home / "log", "--policy", home / "policy.toml") as server, ProcessPoolExecutor(1) as elsewhere:
        head = psutil.Process(server.process.pid)

        def megabytes() -> str:
            time.sleep(0.3)  # for the last workers to go
            return f"{sum(each.memory_full_info().pss for each in [head, *head.children(True)]) / 1e6:.0f}"

        for caller in CALLERS:
            server.client(f"fumehood_{caller}").call("readFile", path="note.txt")
        server.client(f"fumehood_{FLOODER}").call("complexityReport", path="code")  # its parsers stay loaded
        sizes = [megabytes()]
        calm = asyncio.run(ordinary_use(server.port, for_seconds(SECONDS)))
        sizes.append(megabytes())
        report("199, no flood", *calm, " to ".join(sizes))
        for tool in ("readFile", "complexityReport"):
            flooding = elsewhere.submit(flood, server.port, tool)
            stormy = asyncio.run(ordinary_use(server.port, for_seconds(SECONDS)))
            flooded = flooding.result()
            sizes.append(megabytes())
            report(f"199, during a flood of {tool}", *stormy, " to ".join(sizes[-2:]))
            report("the one flooding", flooded, [], "")
    with replicas(home, "--policy", home / "policy.toml") as pair:

        async def through_restart():
            restart = asyncio.create_task(asyncio.to_thread(lambda: (time.sleep(2), pair.restart_in_turn())))
            outcome = await ordinary_use(pair.port, lambda: not restart.done(), pair.tls)
            await restart
            return outcome

        report("199, through nginx while both replicas restart", *asyncio.run(through_restart()), "")


def listing(home: Path) -> None:
    heading("tools/list, 8 connections", "Tools", "KB", "fumehood /s", "Python SDK /s", "Times as many")
    data = request(FLOODER, stateless("tools/list"))
    for offered in ('"*"', '"listFiles"'):
        policy = POLICY.replace('tools = ["*"]', f"tools = [{offered}]") + "[http]\ncaller_rate = 1e6"
        (home / "unlimited.toml").write_text(policy, "utf-8")
        with serving(home / "log", "--policy", home / "unlimited.toml") as server:
            tools = list(server.client(f"fumehood_{FLOODER}").tools().values())
            size = (home / "tools.json").write_text(json.dumps(tools, separators=(",", ":")), "utf-8")
            peer = [sys.executable, "-I", "-c", SDK_SERVER, peer_port := free_port(), home / "tools.json"]
            with running(peer, home / "peer.log"):
                eventually(lambda: is_listening(peer_port))
                rates = {server.port: [], peer_port: []}
                for port in [*rates] * 3:
                    answers = hammer(port, data, 8, 0.7, lambda status, body: status == 200 and b"listFiles" in body)
                    assert not answers[False]
                    rates[port].append(answers[True] / 0.7)
        ours, theirs = map(statistics.median, rates.values())
        row(len(tools), size / 1000, round(ours), round(theirs), ours / theirs)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        notes = {f"inbox/{caller}/note.txt": f"This is for {caller}.\n" for caller in CALLERS}
        home = write_tree(Path(scratch), notes | {"policy.toml": POLICY})
        shutil.copytree(HOME / "sandbox", home / "inbox" / FLOODER / "code")
        write_tokens(home / "tokens.json", {caller: [] for caller in CALLERS})
        load(home)
        listing(home)


if __name__ == "__main__":
    main()
