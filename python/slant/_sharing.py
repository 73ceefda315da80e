"""Carries a proof's tasks to an executor, and their answers back. The Go prover alone reads and judges them."""

import base64
import json
import threading
import uuid
from concurrent.futures import Executor, Future, wait
from contextlib import suppress
from functools import partial
from typing import IO

from . import _program

_LONGEST_TASK = 3  # seconds, for all but very large networks


def work(model: bytes, extension: str, task: bytes, ticket: str) -> bytes:
    """Answer a task, on a worker. The ticket keeps a cache from taking a second attempt for the first."""
    with _program.folder() as scratch:
        (scratch / f"model{extension}").write_bytes(model)
        (scratch / "task").write_bytes(task)
        _program.run(scratch, "work", [scratch / f"model{extension}"], {})
        return (scratch / "answer").read_bytes()


class Courier:
    """One proof's use of an executor. Leaving it cancels the tasks that wait, and lets those that run finish."""

    def __init__(self, executor: Executor, model: bytes, extension: str) -> None:
        self._executor, self._model, self._extension = executor, model, extension
        self._futures: set[Future[bytes]] = set()
        self._writing = threading.Lock()

    def __enter__(self) -> "Courier":
        return self

    def __exit__(self, *_: object) -> None:
        wait([future for future in self._futures.copy() if not future.cancel()], _LONGEST_TASK)

    def send(self, number: int, task: str, replies: IO[bytes]) -> None:
        try:
            future = self._executor.submit(work, self._model, self._extension, base64.b64decode(task), uuid.uuid4().hex)
        except Exception as failure:
            future = Future()
            future.set_exception(failure)
        self._futures.add(future)
        future.add_done_callback(partial(self._reply, number, replies))

    def _reply(self, number: int, replies: IO[bytes], future: "Future[bytes]") -> None:
        self._futures.discard(future)
        try:
            reply = {"id": number, "data": base64.b64encode(future.result()).decode()}
        except BaseException as failure:  # a worker that is interrupted sends KeyboardInterrupt
            reply = {"id": number, "error": f"{type(failure).__name__}: {failure}".removesuffix(": ")}
        with self._writing, suppress(OSError, ValueError):  # the proof may have ended
            replies.write(json.dumps(reply).encode() + b"\n")
            replies.flush()
