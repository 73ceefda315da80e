"""Keywords as flags. Only those of an unusual form are named here, so a new flag needs no code."""

import numbers
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from datetime import timedelta
from typing import Any, TypeAlias

import numpy as np

from ._errors import InputError

Number: TypeAlias = Any
"""A number, or a constant formula as text or SymPy, such as "2*pi"."""
Box: TypeAlias = Mapping[str, tuple[Number, Number]] | Mapping[Any, Any]
FilePath: TypeAlias = str | os.PathLike[str]

_REPEATED = {"where", "assert_", "let", "through", "target", "ignore"}


def flags(options: Mapping[str, object]) -> Iterator[str]:
    for keyword, value in options.items():
        if keyword == "help":  # the one flag that prints no JSON
            raise TypeError("unexpected keyword argument 'help'")
        if value is not None:
            flag = "--" + keyword.rstrip("_").replace("_", "-")
            yield from (f"{flag}={text}" for text in _texts(keyword, value))


def _texts(keyword: str, value: object) -> list[str]:
    if callable(value) and not is_sympy(value):
        raise InputError(f"{keyword}= takes no function: only a target is traced, so write it as text or SymPy")
    if keyword == "on":
        return [f"{name}={text(low)}:{text(high)}" for name, (low, high) in box(value).items()]
    if keyword == "timeout":
        return [f"{seconds(value):.9f}s"]
    if isinstance(value, Mapping):
        pairs = [f"{name}={text(item)}" for name, item in value.items()]
        return pairs if keyword == "let" else [",".join(pairs)]
    if not is_list(value):
        return [text(value)]
    items = list(value)  # type: ignore[call-overload]
    if keyword in _REPEATED:
        return [one for item in items for one in _texts(keyword, item)]
    if keyword == "within":
        return [":".join("" if end is None or end in (np.inf, -np.inf) else text(end) for end in items)]
    return [",".join(map(text, items))]


def seconds(timeout: Any) -> float:
    """Return a time limit, where 0 is none."""
    if not isinstance(timeout, timedelta | numbers.Real):
        raise InputError(f"timeout= is a number of seconds, and it is {timeout!r}")
    limit = timeout.total_seconds() if isinstance(timeout, timedelta) else float(timeout)
    return 0 if limit > 1e9 else limit


def is_sympy(value: object) -> bool:
    return "sympy" in sys.modules and isinstance(value, sys.modules["sympy"].Basic)


def is_list(value: object) -> bool:
    if isinstance(value, str | bytes) or callable(value):  # a NumPy polynomial lists its coefficients
        return False
    return isinstance(value, Iterable) and getattr(value, "ndim", 1) > 0


def box(on: object) -> dict[str, tuple[Number, Number]]:
    """Return each input's ends. A single value holds the input there."""
    if not isinstance(on, Mapping):
        raise InputError(f'on= maps each input to its range, such as {{"x": (0, 1)}}, and it is {on!r}')
    ranges = {}
    for name, side in on.items():
        ends = list(side) if is_list(side) else [side, side]
        if len(ends) != 2 or any(end is None or ":" in text(end) for end in ends):
            raise InputError(f"on= needs a low and a high end for {name}, such as (0, 1), and it has {side!r}")
        ranges[str(name)] = (ends[0], ends[1])
    return ranges


def text(value: object) -> str:
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if is_sympy(value):
        from . import _sympy

        return str(value) if value.is_Rational else _sympy.inline(value)  # type: ignore[attr-defined]
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if getattr(value, "ndim", None) == 0:  # a float32 prints fewer digits than it has
        return str(value.item())  # type: ignore[attr-defined]
    return str(value)
