"""Traces a Python function into a formula, or says why that cannot be trusted.

Three things guard a trace. A Symbol refuses whatever it cannot follow. The code that runs is watched for what
a Symbol cannot see. And the formula, as the provers read it, must give the function's own values at sample points.
"""

import dis
import sys
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from types import CodeType, FrameType, ModuleType
from typing import Any

import numpy as np

from . import _program
from ._errors import InputError
from ._formula import Formula, NoFormula, Term
from ._function import Function, enclose
from ._symbol import Run, Symbol

_MOST_PATHS, _SAMPLES = 256, 200
_UNREPEATABLE = {"random", "_random", "secrets", "time", "datetime", "posix", "nt"}


def trace(function: Function, tolerance: float | None) -> str:
    """Return the text of a function's formulas, or raise NoFormula."""
    named: dict[int, object] = {}
    text = _text(function, named)
    state = [_contents(value) for value in named.values()]
    points = function.points(_SAMPLES)
    rows = [function.try_at(point) for point in points]
    if _text(function, {}) != text or not all(map(_still_holds, named.values(), state)):
        raise NoFormula("it changes from one call to the next")
    try:
        with _program.folder() as scratch:
            low, high = enclose(scratch, text, function.names, points)
    except InputError as failure:
        raise NoFormula(str(failure)) from None
    if {len(row) for row in rows if row is not None} != {low.shape[1]}:
        raise NoFormula("it gives other outputs when it is traced")
    seen = np.array([np.full(low.shape[1], np.nan) if row is None else row for row in rows])
    finite = np.isfinite(seen)  # elsewhere it is for the prover to find the formula defined, or not
    size = np.abs(np.where(finite, seen, 0)).max(axis=0)
    slack = 1e-13 * size + (1e-4 * tolerance if tolerance else 1e-9 * size)
    with np.errstate(invalid="ignore"):
        blurred = (slack < high - low) & (high - low < np.inf)
    blurred[:-_SAMPLES] = False  # a corner may well lie on a jump
    for row, _ in np.argwhere(finite & blurred)[:1]:
        raise NoFormula(f"it loses too many digits to rounding, as at {function.place(points[row])}")
    for row, output in np.argwhere(finite & ((seen < low - slack) | (seen > high + slack)))[:1]:
        raise NoFormula(
            f"it gives {seen[row, output]} at {function.place(points[row])}, "
            f"and its steps in exact arithmetic give {low[row, output]}"
        )
    return text


def _contents(value: Any) -> list[object]:
    if type(value) is Symbol or isinstance(value, ModuleType):
        return []
    if isinstance(value, np.ndarray):
        return [value.tobytes()]
    if isinstance(value, list | set | deque):
        return list(value)
    return list((value if isinstance(value, dict) else getattr(value, "__dict__", {})).values())


def _still_holds(value: object, before: list[object]) -> bool:
    now = _contents(value)
    return len(now) == len(before) and all(
        a is b or type(a) is bytes and a == b for a, b in zip(now, before, strict=True)
    )


def _text(function: Function, named: dict[int, object]) -> str:
    """Trace every path, and collect the objects that the function's code names, by identity."""
    formula, paths = Formula(function.names), 0

    def explore(script: list[bool], conditions: list[Term]) -> list[Term]:
        """Return the outputs for all inputs that give the script's answers to these first conditions."""
        nonlocal paths
        if (paths := paths + 1) > _MOST_PATHS:
            raise NoFormula("it loops or branches too often on its inputs")
        run = Run(formula, script)
        outputs = _call(function, run, named)
        decisions, asked = list(run.decisions.values()), list(run.decisions)
        if asked[: len(script)] != conditions:
            raise NoFormula("it changes from one call to the next")
        for i in reversed(range(len(script), len(decisions))):
            otherwise = explore([answer for _, answer in decisions[:i]] + [False], asked[: i + 1])
            if len(otherwise) != len(outputs):
                raise NoFormula("its count of outputs depends on its inputs")
            outputs = list(map(run.chooser(decisions[i][0]), outputs, otherwise))
        return outputs

    return formula.text(explore([], []))


def _call(function: Function, run: Run, named: dict[int, object]) -> list[Term]:
    symbols = [Symbol(run, run.formula.term(name)) for name in function.names]
    try:
        with _watched(run, named):
            result = function.call(symbols)
        outputs = [run.term(value) for value in np.array(result, object).flat]
    except Exception as failure:
        raise run.refusal or NoFormula(f"tracing it raised {type(failure).__name__}") from None
    if run.refusal:
        raise run.refusal
    return outputs


@contextmanager
def _watched(run: Run, named: dict[int, object]) -> Iterator[None]:
    ours: FrameType | None = None  # the call of a Symbol's that is under way

    def watch(frame: FrameType, event: str, called: Any) -> None:
        nonlocal ours
        module = str(frame.f_globals.get("__name__"))
        if ours is None and event == "call" and module == Run.__module__:
            ours = frame
        elif ours is frame and event == "return":
            ours = None
        if ours or run.refusal or module.partition(".")[0] in (__package__, "numpy", "contextlib"):
            return
        why = None
        if event == "call":
            values = [*frame.f_locals.values(), *map(frame.f_globals.get, frame.f_code.co_names)]
            named.update((id(value), value) for value in values)
            why = _hazard(frame.f_code) or _chance(values)
        elif event == "c_call":
            why = _chance([called, called.__self__])
        run.refusal = NoFormula(why) if why else None

    before = sys.getprofile()
    sys.setprofile(watch)
    try:
        yield
    finally:
        sys.setprofile(before if callable(before) else None)


@lru_cache(maxsize=256)
def _hazard(code: CodeType) -> str | None:
    for step in dis.get_instructions(code):
        if step.opname == "LOAD_GLOBAL" and step.argval in ("type", "id"):
            return f"it calls {step.argval}"
        if step.opname == "STORE_GLOBAL" or step.opname == "STORE_DEREF" and step.argval in code.co_freevars:
            return f"it keeps state in {step.argval}"
    return "it uses chance" if {"random", "default_rng", "rng"} & set(code.co_names) else None


def _chance(values: Sequence[object]) -> str | None:
    for value in values:
        if type(value) is not Symbol:
            for home in str(getattr(value, "__module__", "")), type(value).__module__:
                if home in _UNREPEATABLE or home.startswith("numpy.random"):
                    return "it uses chance, the clock or the system"
    return None
