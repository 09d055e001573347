"""What every benchmark shares: interleaved timing, peak memory, and the table."""

import contextlib
import statistics
import subprocess
import threading
import time
from collections.abc import Callable, Iterator

import psutil

Job = Callable[[], object]


def race(*jobs: Job, rounds: int = 11, rest: float = 0.02) -> list[float]:
    """Each job's median in milliseconds. They take turns, so that a drifting machine slows all alike."""
    times: list[list[float]] = [[] for _ in jobs]
    for _ in range(rounds + 1):
        for job, taken in zip(jobs, times, strict=True):
            time.sleep(rest)
            began = time.perf_counter()
            job()
            taken.append((time.perf_counter() - began) * 1000)
    return [statistics.median(taken[1:]) for taken in times]  # the first round warms the caches


def program(*command: object) -> Job:
    """A job that runs a peer and reads its output, as our client reads ours."""
    return lambda: subprocess.run(list(map(str, command)), stdin=subprocess.DEVNULL, capture_output=True, check=False)


@contextlib.contextmanager
def peak_memory(pid: int) -> Iterator[list[float]]:
    """Samples, in MB, of a process and its descendants. A shared page counts once. Needs root."""
    samples: list[float] = []
    done = threading.Event()

    def sample() -> None:
        head = psutil.Process(pid)
        while not done.wait(0.005):
            with contextlib.suppress(psutil.NoSuchProcess):
                samples.append(sum(each.memory_full_info().pss for each in [head, *head.children(True)]) / 1e6)

    thread = threading.Thread(target=sample)
    thread.start()
    try:
        yield samples
    finally:
        done.set()
        thread.join()


def heading(title: str, *columns: str) -> None:
    print(f"\n{title}\n\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}")


def row(*cells: object) -> None:
    print("|", " | ".join(f"{cell:,.2f}" if isinstance(cell, float) else str(cell) for cell in cells), "|", flush=True)
