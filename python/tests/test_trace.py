"""A traced function is proven as what it computes, and any other is sampled and says so."""

import functools
import itertools
import math
import operator
import random
from collections.abc import Callable
from typing import Any

import numpy as np
import pytest
import scipy.special
import sympy

import slant

Function = Callable[..., Any]


def error(net: slant.Network, function: Function, low: float, high: float) -> float:
    x = np.linspace(low, high, 4001)
    return float(np.abs(net(x).reshape(len(x), -1) - [np.ravel(function(point)) for point in x]).max())


def series(x: Any) -> Any:
    total = np.zeros_like(x)
    for n in range(1, 5):
        total += x**n / n
    total *= 0.5
    return total


def doubling(x: Any) -> Any:
    for _ in range(40):  # written out, it would have 2^40 terms
        x = (x + x) / 2
    return np.sin(x)


def staged(x: Any) -> Any:
    if x < 1:
        return x * x
    return x if not x > 2 or x < 0 else 2.0


TRACED: dict[str, Function] = {
    "ufunc": np.sin,
    "series": series,
    "shared": doubling,
    "branches": staged,
    "long": lambda x: functools.reduce(lambda total, _: np.sin(total), range(300), x),
    "builtins": lambda x: max(min(x, 2), 1) + abs(1 - x) + pow(x, 2) + sum([x, x]),
    "where": lambda x: np.where((x > 1) & ~(x >= 2), (x - 1) * (2 - x), 0),
    "undefined branch": lambda x: np.where(x > 1, np.sqrt(x - 1) * np.sqrt(x - 1), 0),
    "select": lambda x: np.select([x < 1, x < 2], [x, 1], x - 1),
    "mask": lambda x: (x > 1) * (x - 1) + ((x < 1) ^ (x < 2)) * (x - 1) * (x - 2),
    "remainders": lambda x: (x + 4) % -8 + (-x - 1) // 5 + np.fmod(-x, 7) + divmod(x, 4)[1],
    "rounding": lambda x: np.round(x / 4 + 1.5) + round(x / 4 - 0.5) + np.trunc(-x / 4) + math.floor(x / 4),
    "clip": lambda x: np.clip(x, 1, 2) + x.clip(max=1) + np.clip(x, 0.5, np.inf),
    "table": lambda x: np.interp(x, [0.5, 1, 2.5], [1, -1, 0.3]),
    "polynomial": lambda x: np.polyval([1, -2, 0.1], x) + np.sinc(x),
    "arrays": lambda x: np.array([1.0, -2.0]) @ np.tanh(np.array([0.5, 2.0]) * x + 0.1),
    "special": lambda x: scipy.special.erf(x) + scipy.special.expit(x) + scipy.special.gammaln(x + 1),
    "inverses": lambda x: np.arctan2(x, 2) + np.arcsinh(x) + np.logaddexp(x, 1) + np.cos(np.radians(x)),
    "outputs": lambda x: (np.sin(x), np.sin(x) ** 2, 3),
}


@pytest.mark.parametrize("name", TRACED)
def test_traced(name: str) -> None:
    high = 0.1 if name == "long" else 3
    net = slant.compile(TRACED[name], on={"x": (0, high)}, tol=1e-2)
    assert net.bound is not None, net.report.notes
    with np.errstate(invalid="ignore"):
        assert error(net, TRACED[name], 0, high) <= net.bound + 1e-12


def test_a_float_is_its_exact_value() -> None:
    net = slant.compile(lambda x: 0.1 * x - 0.5, on={"x": (0, 1)}, tol=0.1)
    assert net.report.formulas == ["0.1000000000000000055511151231257827021181583404541015625*x - 0.5"]


def swallowing(x: Any) -> Any:
    try:
        return math.sin(x)
    except BaseException:
        return np.sin(x) + (x == 1.2345)


def aliasing(x: Any) -> Any:
    y = x
    y += 1
    return x * y


def aliasing_an_array(x: Any) -> Any:
    y = np.asarray(x)
    y += 1
    return x * y


class Tally:
    def __init__(self) -> None:
        self.calls = 0

    def __call__(self, x: Any) -> Any:
        self.calls += 1
        return x + (self.calls > 10**9)


def matching(x: Any) -> Any:
    match x:
        case float() if x == 1.2345:
            return 100
    return x


def masking(x: Any) -> Any:
    x[x < 1] = 1
    return x


def halving(x: Any) -> Any:
    factor = 1
    while x > 1:
        x, factor = x / 2, factor * 2
    return x * factor


def counting() -> Function:
    calls = 0

    def function(x: Any) -> Any:
        nonlocal calls
        calls += 1
        return x + (calls > 10**9)

    return function


generator, counter, KIND = np.random.default_rng(0), itertools.count(), type

# Many differ from their trace at one point, or once in a billion calls, where no sample would show it.
SAMPLED: dict[str, Function] = {
    "math": math.sin,
    "int": lambda x: x + int(x / 4),
    "float": lambda x: np.asarray(x, dtype=float) ** 2,
    "swallowed": swallowing,
    "alias": aliasing,
    "array alias": aliasing_an_array,
    "attribute": Tally(),
    "polynomial": np.polynomial.Polynomial([1, -2, 0.5]),
    "idle alias": lambda x: operator.iadd(x, 0) * x,
    "match": matching,
    "mask": masking,
    "loop": halving,
    "isinstance": lambda x: 100 if isinstance(x, float) and x == 1.2345 else x,
    "isscalar": lambda x: 100 if np.isscalar(x) and x == 1.2345 else x,
    "type": lambda x: 100 if type(x) is np.float64 and x == 1.2345 else x,
    "hasattr": lambda x: 100 if hasattr(x, "real") and x == 1.2345 else x,
    "dict": lambda x: {1.2345: 100}.get(x, x),
    "text": lambda x: 100 if str(x) == "1.2345" else x,
    "random": lambda x: x + (random.random() < 1e-9),
    "generator": lambda x: x + (generator.uniform() < 1e-9),
    "state": counting(),
    "drift": lambda x: x + 1e-13 * next(counter),
    "truths": lambda x: x * ((x > -1) + (x > -2)),
    "cancellation": lambda x: (x + 1e13) - 1e13,
    "disguised": lambda x: x if KIND(x).__name__ == "Symbol" else 2 * x,
    "bessel": scipy.special.j0,
}

REASONS = {
    **dict.fromkeys(["math", "float", "swallowed"], "plain number"),
    **dict.fromkeys(["match", "isinstance", "isscalar"], "asks for the type"),
    **dict.fromkeys(["random", "generator"], "chance"),
    **{"alias": "for an array", "loop": "too often", "state": "keeps state", "drift": "from one call to the next"},
    "idle alias": "in place",
    "array alias": "for an array",
    "attribute": "from one call to the next",
    "disguised": "exact arithmetic",
    **{"truths": "truth values", "cancellation": "loses too many digits", "type": "calls type", "bessel": "calls j0"},
}


@pytest.mark.filterwarnings("ignore:the function was sampled")
@pytest.mark.parametrize("name", SAMPLED)
def test_sampled(name: str) -> None:
    tolerance = 0.2 if name == "cancellation" else 1e-3
    net = slant.compile(SAMPLED[name], on={"x": (0, 3)}, tol=tolerance)
    assert (net.report.verdict, net.bound) == ("fitted", None)
    assert "sampled" in str(net.report) and net.report.worst and net.report.worst.error <= tolerance
    assert REASONS.get(name, "") in str(net.report)
    net.save("net.onnx")
    assert slant.load("net.onnx").report.bound is None
    if name in ("math", "alias", "bessel", "polynomial"):
        assert error(net, SAMPLED[name], 0, 3) <= tolerance


def test_sampled_in_two_inputs() -> None:
    net = slant.compile(lambda x, y: math.sin(x) * y, on={"x": (0, 2), "y": (0, 1)}, tol=0.02)
    x, y = np.meshgrid(np.linspace(0, 2, 101), np.linspace(0, 1, 101))
    assert net.bound is None and np.abs(net(x, y) - np.sin(x) * y).max() <= 0.021


def test_what_cannot_be_sampled() -> None:
    with pytest.raises(slant.Unknown, match="jump at x = 1"):
        slant.compile(lambda x: int(x), on={"x": (0.5, 1.5)}, tol=0.01)
    with pytest.raises(slant.InputError, match="fails at x = 0"):
        slant.compile(math.log, on={"x": (0, 1)}, tol=0.01)
    with pytest.raises(slant.InputError, match="side= needs a formula"):
        slant.compile(math.sin, on={"x": (0, 1)}, tol=0.01, side="above")


def test_verify_against_a_function() -> None:
    net = slant.compile("sin(x)", on={"x": (0, "pi")}, tol=0.01)
    assert slant.verify(net, np.sin, tol=0.011).verdict == "proved"
    sampled = slant.verify(net, math.sin, tol=0.011)
    assert (sampled.verdict, sampled.bound) == ("fitted", None)
    assert slant.verify(net, math.sin, tol=0.001).verdict == "refuted"


def test_arguments_go_by_name_or_in_order() -> None:
    box = {"x": (0, 1), "y": (0, 1)}
    assert slant.compile(lambda y, x: x - y, on=box, tol=0.1).report.formulas == ["x - y"]
    assert slant.compile(lambda a, b: b - a, on=box, tol=0.1).report.formulas == ["y - x"]
    for function in (lambda y, z: y), (lambda x: x):
        with pytest.raises(slant.InputError):
            slant.compile(function, on=box, tol=0.1)


def test_random_programs() -> None:
    """A trace that is wrong would be caught by its samples, and so give no proof."""
    chance = random.Random(1)
    steps: list[Function] = [operator.add, operator.sub, operator.mul, np.maximum, min, np.hypot]
    steps += [lambda a, b: np.sin(a) - 0.3, lambda a, b: a / (1 + b**2), lambda a, b: -a if a < b else a - 2 * b]
    for _ in range(15):
        program = [(chance.choice(steps), chance.randrange(n), chance.randrange(n)) for n in range(2, 8)]

        def function(x: Any, program: Any = program) -> Any:
            values = [x, 0.7 - x]
            for step, a, b in program:
                values.append(step(values[a], values[b]))
            return values[-1]

        net = slant.compile(function, on={"x": (-1, 1)}, tol=0.01)
        assert net.bound is not None and error(net, function, -1, 1) <= net.bound + 1e-12


@pytest.mark.parametrize(
    "text",
    [
        "sin(x)/x + E**x/pi + x**Rational(1, 3) - 0.1*sqrt(x)",
        "Piecewise((x**2, x < 1), (1, (x >= 1) & (x < 2)), (x - 1, True))",
        "Max(x, 1, x**2/2) - Min(x, 2) + Abs(x - 1) + Heaviside(x - 1)*(x - 1)",
        "log(x + 1, 2) + loggamma(x + 1) + sech(x) + Mod(x - 5, 7) + atan2(x, 2) + 1/(x + 1)",
    ],
)
def test_sympy(text: str) -> None:
    expression, x = sympy.sympify(text), sympy.Symbol("x")
    net = slant.compile(expression, on={x: (sympy.Rational(1, 8), sympy.pi)}, tol=0.01)
    assert (
        net.bound is not None and error(net, sympy.lambdify(x, expression, "mpmath"), 0.125, 3.14) <= net.bound + 1e-12
    )


def test_sympy_without_a_formula() -> None:
    x, e = sympy.symbols("x e")
    assert slant.compile(sympy.besselj(0, x), on={x: (0, 3)}, tol=0.01).bound is None
    assert slant.compile(sympy.Lambda(e, e**2), on={x: (0, 3)}, tol=0.01).report.formulas == ["x^2"]
    assert slant.compile(x * x, on={x: (0, 3)}, where=x <= 1, tol=0.01).report.where == ["x <= 1"]
    with pytest.raises(slant.InputError, match="symbol e"):
        slant.compile(e * x, on={x: (0, 3)}, tol=0.01)
    with pytest.raises(slant.InputError, match="undefined"):
        slant.compile(sympy.Piecewise((x, x < 1)), on={x: (0, 3)}, tol=0.01)


def test_symbols_mean_what_they_do_in_sympy() -> None:
    x, dummy, positive = sympy.Symbol("x"), sympy.Dummy("x"), sympy.Symbol("p", positive=True)
    assert slant.compile(dummy - x, on={x: (0, 1), dummy: (0, 1)}, tol=0.01)(0, 1) == pytest.approx(1, abs=0.01)
    assert slant.compile(abs(positive), on={positive: (0, "pi")}, tol=0.01).bound
    with pytest.raises(slant.InputError, match="never negative"):
        slant.compile(abs(positive), on={positive: (-1, 1)}, tol=0.01)


def test_a_step_that_repeats_its_argument_does_not_blow_up() -> None:
    def nested(x: Any) -> Any:
        for _ in range(30):
            x = np.sinc(x / 2)
        return x

    assert slant.compile(nested, on={"x": (0, 1)}, tol=0.01).report.verdict == "proved"
