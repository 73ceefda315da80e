"""Traces a Python function into a formula, or says why that cannot be trusted.

Three things guard a trace. A Symbol refuses whatever it cannot follow. The code that runs is watched for what
a Symbol cannot see. And the formula, as the provers read it, must give the function's own values at sample points.
"""

import dis
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from types import CodeType, FrameType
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
    text = _text(function)
    points = function.points(_SAMPLES)
    rows = [function.try_at(point) for point in points]
    if _text(function) != text:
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


def _text(function: Function) -> str:
    formula, paths = Formula(function.names), 0

    def explore(script: list[bool]) -> list[Term]:
        """Return the outputs for all inputs whose first decisions are these."""
        nonlocal paths
        if (paths := paths + 1) > _MOST_PATHS:
            raise NoFormula("it loops or branches too often on its inputs")
        run = Run(formula, script)
        outputs = _call(function, run)
        if len(run.decisions) < len(script) or keys[: len(script)] != list(run.decisions)[: len(script)]:
            raise NoFormula("it changes from one call to the next")
        decisions, taken = list(run.decisions.values()), list(run.decisions)
        for i in reversed(range(len(script), len(decisions))):
            keys[:] = taken
            otherwise = explore([answer for _, answer in decisions[:i]] + [False])
            if len(otherwise) != len(outputs):
                raise NoFormula("its count of outputs depends on its inputs")
            outputs = list(map(run.chooser(decisions[i][0]), outputs, otherwise))
        return outputs

    keys: list[Term] = []  # the conditions that the script answers
    return formula.text(explore([]))


def _call(function: Function, run: Run) -> list[Term]:
    symbols = [Symbol(run, run.formula.term(name)) for name in function.names]
    try:
        with _watched(run):
            result = function.call(symbols)
        outputs = [run.term(value) for value in np.array(result, object).flat]
    except Exception as failure:
        raise run.refusal or NoFormula(f"tracing it raised {type(failure).__name__}") from None
    if run.refusal:
        raise run.refusal
    return outputs


@contextmanager
def _watched(run: Run) -> Iterator[None]:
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
            why = _hazard(frame.f_code) or _chance(_values_named(frame))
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


def _values_named(frame: FrameType) -> list[object]:
    return [*frame.f_locals.values(), *(frame.f_globals.get(name) for name in frame.f_code.co_names)]


def _chance(values: Sequence[object]) -> str | None:
    for value in values:
        if type(value) is not Symbol:
            for home in str(getattr(value, "__module__", "")), type(value).__module__:
                if home in _UNREPEATABLE or home.startswith("numpy.random"):
                    return "it uses chance, the clock or the system"
    return None
