"""Runs the Go program. Each call has its own process and folder, so threads share nothing."""

import json
import os
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._errors import Error, Impossible, InputError, Refuted, Unknown
from ._options import flags
from ._report import Progress, Report

Floats: TypeAlias = NDArray[np.float64]
Watcher: TypeAlias = bool | Callable[[Progress], object] | None

_BAD_INPUT, _INTERRUPTED = 2, 130
_FAILURES: dict[str | None, type[Error]] = {"impossible": Impossible, "refuted": Refuted, "unknown": Unknown}


def program() -> str:
    """Return the program that came with the package or, in a source tree, the one that $SLANT names."""
    bundled = Path(__file__).parent / "bin" / ("slant.exe" if os.name == "nt" else "slant")
    if bundled.exists():
        return str(bundled)
    if "SLANT" not in os.environ:
        raise Error(f"{bundled} is missing: install the package with pip, which builds it")
    return os.environ["SLANT"]


@contextmanager
def folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="slant-") as path:
        yield Path(path).absolute()


def run(
    scratch: Path,
    command: str,
    arguments: Sequence[object],
    options: Mapping[str, object],
    *,
    progress: Watcher = None,
    verdicts: bool = False,
    send: Callable[[int, str, IO[bytes]], None] | None = None,
) -> Report:
    """Run a command. With `verdicts`, one that is not "proved" is returned and not raised.

    `send` takes a task of a shared proof, with its number and the pipe for the reply.
    """
    options = {**options, "executor": True} if send else options
    line = [program(), f"--for-python={scratch}", command, *flags(options), "--", *map(str, arguments)]
    if any("\0" in word for word in line):
        raise InputError("an argument has a null character")
    fields: dict[str, Any] = {}
    text = ""
    with _started(line, scratch) as process, _watching(progress) as watch:
        for message in map(json.loads, process.stdout or ()):
            match message:
                case {"event": {"progress": now}}:
                    watch(
                        Progress(
                            now["stage"], now["done"] if now["done"] >= 0 else None, now["loss"] or None, now["text"]
                        )
                    )
                case {"event": {"warning": warning}}:
                    warnings.warn(_tidy(warning, scratch), stacklevel=3)
                case {"event": {"unknown_keyword": keyword}}:
                    raise TypeError(f"unexpected keyword argument {keyword!r}")
                case {"event": {"task": task}} if send and process.stdin:
                    send(task["id"], task["data"], process.stdin)
                case {"event": event}:
                    text = event.get("text", "")
                case _:
                    fields = message
        status = process.wait()
    if status == _INTERRUPTED:
        raise KeyboardInterrupt
    if status != 0 and "error" not in fields:
        raise Error(f"the program ended with status {status}\n{(scratch / 'log').read_text(errors='replace')}".strip())
    if status != 0:
        fields["error"] = _tidy(fields["error"], scratch)
    report = Report(fields, text)
    if status == 0 or verdicts and status != _BAD_INPUT:
        return report
    failure = _FAILURES.get(report.verdict, InputError)(report.error)
    failure.report = report
    raise failure


def transform(
    scratch: Path, command: str, arguments: Sequence[object], rows: Floats, options: Mapping[str, object]
) -> Floats:
    """Run a command that turns rows into values."""
    np.asarray(rows, "<f8").tofile(scratch / "rows")
    run(scratch, command, arguments, options)
    return np.fromfile(scratch / "values", "<f8")


@contextmanager
def _started(line: list[str], scratch: Path) -> Iterator["subprocess.Popen[bytes]"]:
    """Start a process that does not outlive the block. It also ends with its standard input, if this one is killed."""
    with open(scratch / "log", "wb") as log:
        process = subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log)
    try:
        yield process
    finally:
        try:
            process.terminate()  # lets it remove a file that is half written
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.5)
        finally:
            process.kill()
            with suppress(BrokenPipeError):
                process.__exit__(None, None, None)


@contextmanager
def _watching(progress: Watcher) -> Iterator[Callable[[Progress], object]]:
    """By default, progress takes one line of a terminal or a notebook, which is cleared at the end."""
    if callable(progress):
        yield progress
        return
    if progress is None:
        progress = sys.stderr is not None and (sys.stderr.isatty() or "ipykernel" in sys.modules)
    width = 0

    def draw(now: Progress) -> None:
        nonlocal width
        if progress:
            width = max(width, len(now.text))
            print("\r" + now.text.ljust(width), end="", file=sys.stderr, flush=True)

    try:
        yield draw
    finally:
        if width:
            print("\r" + " " * width, end="\r", file=sys.stderr, flush=True)


def _tidy(message: str, scratch: Path) -> str:
    """Leave out the scratch folder, which means nothing to the caller."""
    return message.replace(f"{scratch}{os.sep}", "")
