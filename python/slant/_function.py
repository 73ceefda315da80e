"""A Python function on a box, called with numbers."""

import inspect
import itertools
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from . import _options, _program
from ._errors import InputError
from ._network import as_floats
from ._options import Number
from ._program import Floats


class Function:
    """It takes an argument for each input: by name if its parameters have the inputs' names, or else in order."""

    def __init__(self, callables: Sequence[Callable[..., Any]], box: Mapping[str, tuple[Number, Number]]) -> None:
        self.box, self.names = box, list(box)
        self._callables = [(one, _takes_names(one, self.names)) for one in callables]
        self._random = np.random.default_rng(0)

    def call(self, values: Sequence[Any]) -> Any:
        named = dict(zip(self.names, values, strict=True))
        results = [one(**named) if by_name else one(*values) for one, by_name in self._callables]
        return results[0] if len(results) == 1 else results

    @cached_property
    def ends(self) -> tuple[Floats, Floats]:
        ends = numbers([end for side in self.box.values() for end in side], "on")
        for name, (low, high) in zip(self.names, ends.reshape(-1, 2), strict=True):
            if not 0 <= high - low < np.inf:
                raise InputError(f"the range of {name} in on= must be finite, with its low end first")
        return ends[0::2], ends[1::2]

    def points(self, count: int) -> Floats:
        """Return the middle, some corners, and new random points of which some lie on the faces."""
        (low, high), inputs = self.ends, len(self.names)
        corners = list(itertools.islice(itertools.product([0.0, 1.0], repeat=inputs), 64))
        margin = 0.02 if inputs > 1 else 0
        inside = self._random.uniform(-margin, 1 + margin, (count, inputs)).clip(0, 1)
        shares = np.vstack([np.full(inputs, 0.5), corners, inside])
        return np.minimum(low + shares * (high - low), high)

    def place(self, point: Floats) -> str:
        return ", ".join(f"{name} = {value:.9g}" for name, value in zip(self.names, point, strict=True))

    def _at(self, point: Floats) -> Floats:
        with np.errstate(all="ignore"):
            try:
                return as_floats(self.call(list(point))).ravel()
            except (TypeError, IndexError, AttributeError):  # it may be written for arrays alone
                return as_floats(self.call(list(point[:, None].copy()))).ravel()

    def try_at(self, point: Floats) -> Floats | None:
        try:
            return self._at(point)
        except Exception:
            return None

    def is_elementwise(self) -> bool:
        """Report False if the function takes arrays, and then gives other values than for their numbers singly."""
        points = self.points(8)
        try:
            singly = np.array([self._at(point) for point in points])
            with np.errstate(all="ignore"):
                together = as_floats(self.call(list(points.T.copy())))
            repeats = np.array_equal(singly, [self._at(point) for point in points], equal_nan=True)
        except Exception:
            return True
        slack = 1e-6 * np.abs(singly[np.isfinite(singly)]).max(initial=0)
        layouts = [one.reshape(singly.shape) for one in (together, together.T) if one.size == singly.size]
        return not repeats or not layouts or any(np.allclose(one, singly, 0, slack, True) for one in layouts)

    def at(self, points: Floats) -> Floats:
        """Return a row of finite outputs for each point. Points come singly, so none can affect another."""
        rows: list[Floats] = []
        for point in points:
            try:
                rows.append(self._at(point))
            except (ArithmeticError, ValueError) as failure:
                raise InputError(f"the function fails at {self.place(point)}: {failure}") from failure
            if not 0 < len(rows[-1]) == len(rows[0]):
                raise InputError(f"the function gives {len(rows[-1])} outputs at {self.place(point)}")
        values = np.array(rows)
        for row, output in np.argwhere(~np.isfinite(values))[:1]:
            raise InputError(f"the function gives {values[row, output]} at {self.place(points[row])}")
        return values


def _takes_names(function: Callable[..., Any], names: list[str]) -> bool:
    try:
        signature = inspect.signature(function)
    except (TypeError, ValueError):  # some built-in functions have none
        return False
    parameters = signature.parameters
    if all(name in parameters and parameters[name].kind != inspect.Parameter.POSITIONAL_ONLY for name in names):
        by_name = True
    elif any(name in parameters and list(parameters).index(name) != i for i, name in enumerate(names)):
        raise InputError(f"the function takes {', '.join(parameters)}, and on= has {', '.join(names)}")
    else:
        by_name = False
    try:
        signature.bind(**dict.fromkeys(names)) if by_name else signature.bind(*names)
    except TypeError as failure:
        raise InputError(f"the function must take an argument for each of {', '.join(names)}: {failure}") from None
    return by_name


def numbers(values: Any, keyword: str) -> Floats:
    """Return the values of a keyword's numbers or constant formulas."""
    texts = [_options.text(value) for value in (values if _options.is_list(values) else [values])]
    with suppress(ValueError):
        return np.array([float(text) for text in texts])
    with _program.folder() as scratch:
        try:
            low, high = enclose(scratch, ";".join(texts), ["no_input"], np.zeros((1, 1)))
        except InputError:
            raise InputError(f"{keyword}= takes numbers or constant formulas, and it has {', '.join(texts)}") from None
    return np.ravel(low / 2 + high / 2)


def enclose(scratch: Path, text: str, names: Sequence[str], points: Floats) -> tuple[Floats, Floats]:
    """Return bounds from below and from above on formulas, with a row for each point."""
    (scratch / "formulas").write_text(text, encoding="utf-8")
    values = _program.transform(scratch, "values", [f"@{scratch / 'formulas'}", *names], points, {})
    values = values.reshape(len(points), -1, 2)
    return values[..., 0], values[..., 1]
