"""What Prometheus scrapes. No label holds a caller's name or anything that a caller wrote."""

from collections.abc import Container

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, generate_latest

from fumehood.service.audit import Entry
from fumehood.service.turns import Turns

BUCKETS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)


class Metrics:
    def __init__(self, turns: Turns) -> None:
        self._registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.refusals = Counter("fumehood_refusals", "HTTP requests turned away.", ["status"], registry=registry)
        self.reloads = Counter("fumehood_reloads", "Reloads of the policy and tokens.", ["outcome"], registry=registry)
        self._calls = Counter("fumehood_calls", "Calls.", ["tool", "decision", "outcome"], registry=registry)
        self._seconds = Histogram(
            "fumehood_call_seconds", "Time to answer, with the wait.", ["tool"], buckets=BUCKETS, registry=registry
        )
        Gauge("fumehood_calls_running", "Calls with a worker.", registry=registry).set_function(lambda: turns.running)
        Gauge("fumehood_calls_waiting", "Calls in the queue.", registry=registry).set_function(lambda: turns.waiting)

    def observe(self, tools: Container[str | None], entry: Entry) -> None:
        tool = entry.tool if entry.tool in tools else entry.method
        self._calls.labels(tool, entry.decision, entry.outcome).inc()
        self._seconds.labels(tool).observe(entry.seconds)

    def text(self) -> bytes:
        return generate_latest(self._registry)
