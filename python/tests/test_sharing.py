"""Proofs shared over executors, some of which misbehave."""

import inspect
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pytest
from distributed import Client

import slant

SQUARE = {"x": (0, 1), "y": (0, 1)}
SPIKED = "x + y + max(0, 1 - 1000*abs(x - 0.7131) - 1000*abs(y - 0.2777))"  # only one task meets the spike


@pytest.fixture(scope="module")
def plane() -> slant.Network:
    return slant.compile("x + y", on=SQUARE, tol=1e-9)


class Meddling(Executor):
    """Runs each task at once, and lets a function have its say on the answer."""

    def __init__(self, meddle: Callable[[list[bytes]], object]) -> None:
        self.meddle, self.answers = meddle, list[bytes]()

    def submit(self, function: Any, /, *arguments: Any, **keywords: Any) -> "Future[Any]":
        future: Future[Any] = Future()
        self.answers.append(function(*arguments))
        future.set_result(self.meddle(self.answers))
        return future


def test_threads(plane: slant.Network) -> None:
    with ThreadPoolExecutor(2) as pool:
        assert slant.verify(plane, SPIKED, tol=1.1, executor=pool).verdict == "proved"
        assert slant.verify(plane, SPIKED, tol=0.9, executor=pool).verdict == "refuted"
        assert 1 <= (slant.verify(plane, SPIKED, executor=pool).bound or 0) <= 1.02
    closed = slant.verify(plane, SPIKED, tol=1.1, executor=pool)
    assert closed.verdict == "unknown" and "shutdown" in closed.error


def test_processes(plane: slant.Network) -> None:
    with ProcessPoolExecutor(2) as pool:
        assert slant.verify(plane, SPIKED, tol=1.1, executor=pool).verdict == "proved"


@pytest.mark.parametrize(
    ("meddle", "verdict"),
    [
        (lambda answers: answers[-1] if len(answers) > 2 else None, "proved"),
        (lambda answers: answers[0], "unknown"),
        (lambda answers: answers[-1][:-1], "unknown"),
        (lambda answers: {"verdict": "proved"}, "unknown"),
        (lambda answers: 1 / 0, "unknown"),
    ],
)
def test_a_task_that_fails_is_retried_or_unknown(plane: slant.Network, meddle: Any, verdict: str) -> None:
    assert slant.verify(plane, SPIKED, tol=1.1, executor=Meddling(meddle)).verdict == verdict


def test_tasks_that_never_end_are_cancelled(plane: slant.Network) -> None:
    futures: list[Future[Any]] = []

    class Idle(Executor):
        def submit(self, *arguments: Any, **keywords: Any) -> "Future[Any]":
            futures.append(Future())
            return futures[-1]

    assert slant.verify(plane, SPIKED, tol=0.9, executor=Idle(), timeout=1).verdict == "unknown"
    assert futures and all(future.cancelled() for future in futures)


def test_dask_with_a_worker_killed_at_work(plane: slant.Network, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("PYTHONPATH", str(Path(inspect.getfile(slant)).parents[1]))
    with Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as client:
        dask, first = client.get_executor(), threading.Lock()

        def die_once(work: Any, *arguments: Any, marker: str = os.path.abspath("died")) -> Any:
            try:
                os.mkdir(marker)
            except FileExistsError:
                return work(*arguments)
            os.kill(os.getpid(), signal.SIGKILL)

        class Deadly(Executor):
            def submit(self, work: Any, /, *arguments: Any, **keywords: Any) -> Any:
                return (
                    dask.submit(die_once, work, *arguments) if first.acquire(False) else dask.submit(work, *arguments)
                )

        assert slant.verify(plane, SPIKED, tol=1.1, executor=Deadly()).verdict == "proved" and os.path.exists("died")
        assert slant.verify(plane, SPIKED, tol=0.9, executor=dask).verdict == "refuted"
