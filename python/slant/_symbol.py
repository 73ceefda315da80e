"""The stand-in for a number while a function is traced. Whatever is not spelt out here ends the trace."""

import numbers
import sys
from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any, NoReturn

import numpy as np

from ._formula import Formula, NoFormula, Term

_MOST_DECISIONS = 64


class Run:
    """One call of the function. It follows a script of answers to its `if`s, and then says yes."""

    def __init__(self, formula: Formula, script: Sequence[bool]) -> None:
        self.formula, self._script = formula, script
        self.decisions: dict[Term, tuple[Symbol, bool]] = {}
        self.refusal: NoFormula | None = None

    def refuse(self, why: str) -> NoReturn:
        self.refusal = self.refusal or NoFormula(why)  # kept, since the function may swallow it
        raise self.refusal

    def decide(self, condition: "Symbol") -> bool:
        key, count = self.term(condition), len(self.decisions)
        if key not in self.decisions:
            if count == _MOST_DECISIONS:
                self.refuse("it loops or branches too often on its inputs")
            self.decisions[key] = condition, self._script[count] if count < len(self._script) else True
        return self.decisions[key][1]

    def term(self, value: Any) -> Term:
        if type(value) is np.ndarray and value.ndim == 0:
            value = value[()]
        if type(value) is not Symbol:
            if not isinstance(value, numbers.Real | np.bool_):
                self.refuse(f"it uses a value of the type {type(value).__name__}")
            return self.formula.number(float(value))
        if value._run is not self:
            self.refuse("it keeps a value from one call to the next")
        if value._changed:
            self.refuse("it uses a value that was changed in place under another name, as in y = x; y += 1")
        return value._term

    def apply(self, form: str, *values: Any) -> "Symbol":
        terms = [self.term(value) for value in values]
        if all(map(_is_truth, values)):  # True + True is 2 in Python, and True in NumPy
            self.refuse("it does arithmetic on truth values alone")
        return Symbol(self, self.formula.term(form, *terms))

    def compare(self, sign: str, a: Any, b: Any) -> "Symbol":
        return self.truth(
            partial(self.formula.term, f"if({{0}} {sign} {{1}}, {{2}}, {{3}})", self.term(a), self.term(b))
        )

    def truth(self, choose: Callable[[Term, Term], Term]) -> "Symbol":
        return Symbol(self, choose(self.formula.number(1), self.formula.number(0)), choose)

    def chooser(self, condition: Any) -> Callable[[Term, Term], Term]:
        self.term(condition)
        if type(condition) is not Symbol:
            return lambda yes, no: yes if condition else no
        return condition._choose or self.chooser(self.compare("!=", condition, 0))

    def where(self, condition: Any, yes: Any, no: Any) -> "Symbol":
        choose = self.chooser(condition)
        if _is_truth(yes) and _is_truth(no):
            first, second = self.chooser(yes), self.chooser(no)
            return self.truth(lambda a, b: choose(first(a, b), second(a, b)))
        return Symbol(self, choose(self.term(yes), self.term(no)))

    def ufunc(self, name: str, *values: Any) -> Any:
        if name in _FORMS:
            return self.apply(_FORMS[name], *values)
        if name in _COMPARISONS:
            return self.compare(_COMPARISONS[name], *values)
        if name in _BITWISE and all(map(_is_truth, values)):
            name = _BITWISE[name]
        if name == "multiply" and all(map(_is_truth, values)):
            name = "logical_and"
        if name not in _COMPOSED:
            self.refuse(f"it calls {name}")
        return _COMPOSED[name](self, *values)


def _is_truth(value: object) -> bool:
    return value._choose is not None if type(value) is Symbol else isinstance(value, bool | np.bool_)


def _round(run: Run, x: Any) -> "Symbol":
    """Halves go to the even neighbour."""
    up = run.apply("({0} + 0.5)", x)
    return run.apply("if({0} == floor({0}), 2*floor({0}/2), floor({0}))", up)


def _truth(run: Run, x: Any) -> "Symbol":
    return run.where(x, True, False)


_SAME_NAME = "sin cos tan sinh cosh tanh exp exp2 expm1 log log1p log2 log10 sqrt cbrt floor ceil sign erf erfc gamma"
_FORMS = {
    **{name: name + "({0})" for name in _SAME_NAME.split()},
    **{f"arc{name}": f"a{name}({{0}})" for name in "sin cos tan sinh cosh tanh".split()},
    "add": "({0} + {1})",
    "subtract": "({0} - {1})",
    "divide": "({0}/{1})",
    "power": "({0}^{1})",
    "float_power": "({0}^{1})",
    "remainder": "mod({0}, {1})",
    "floor_divide": "floor({0}/{1})",
    "negative": "(-{0})",
    "positive": "({0})",
    "absolute": "abs({0})",
    "fabs": "abs({0})",
    "square": "({0}^2)",
    "arctan2": "atan2({0}, {1})",
    "hypot": "hypot({0}, {1})",
    "maximum": "max({0}, {1})",
    "minimum": "min({0}, {1})",
    "expit": "sigmoid({0})",
    "gammaln": "lgamma({0})",
    "ndtr": "(erfc(-{0}/sqrt(2))/2)",
}
_COMPARISONS = {
    "less": "<",
    "less_equal": "<=",
    "greater": ">",
    "greater_equal": ">=",
    "equal": "==",
    "not_equal": "!=",
}
_BITWISE = {"invert": "logical_not", **{f"bitwise_{name}": f"logical_{name}" for name in ("and", "or", "xor")}}
_COMPOSED: dict[str, Callable[..., Any]] = {
    "multiply": lambda run, a, b: run.apply("({0}*{1})", a, b),
    "logical_not": lambda run, a: run.where(a, False, True),
    "logical_and": lambda run, a, b: run.where(a, _truth(run, b), False),
    "logical_or": lambda run, a, b: run.where(a, True, _truth(run, b)),
    "logical_xor": lambda run, a, b: run.where(a, run.where(b, False, True), _truth(run, b)),
    "rint": _round,
    "trunc": lambda run, x: run.where(x < 0, np.ceil(x), np.floor(x)),
    "fmod": lambda run, a, b: a - b * np.trunc(a / b),
    "heaviside": lambda run, x, half: run.where(x == 0, half, x > 0),
    "logaddexp": lambda run, a, b: run.apply("softplus({0})", b - a) + a,
    "logit": lambda run, x: np.log(x / (1 - x)),
    **dict.fromkeys(["deg2rad", "radians"], lambda run, x: x * (np.pi / 180)),
    **dict.fromkeys(["rad2deg", "degrees"], lambda run, x: x * (180 / np.pi)),
}


def _clip(a: Any, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None) -> Any:
    for limit, end in (np.maximum, a_min), (np.maximum, min), (np.minimum, a_max), (np.minimum, max):
        if end is not None and (type(end) is Symbol or end != (-np.inf if limit is np.maximum else np.inf)):
            a = limit(a, end)
    return a


def _interp(x: Any, xp: Any, fp: Any) -> Any:
    run, xp, fp = x._run, np.asarray(xp, float), np.asarray(fp, float)
    if xp.shape != fp.shape or not (np.diff(xp) > 0).all():
        run.refuse("it interpolates between points that do not rise")
    form = "(({4} - {3})/({2} - {1})*(min(max({0}, {1}), {2}) - {1}))"
    return sum((run.apply(form, x, *xp[i : i + 2], *fp[i : i + 2]) for i in range(len(xp) - 1)), fp[0])


def _gathered(arrays: Any, axis: int = 0) -> Any:
    return np.array(list(arrays), object)


def _functions(run: Run) -> dict[object, Callable[..., Any]]:
    def select(condlist: Any, choicelist: Any, default: Any = 0) -> Any:
        pairs = reversed(list(zip(condlist, choicelist, strict=True)))
        return reduce(lambda otherwise, pair: run.where(pair[0], pair[1], otherwise), pairs, default)

    return {
        np.where: run.where,
        np.select: select,
        np.clip: _clip,
        np.interp: _interp,
        np.round: partial(_round, run),
        np.sinc: lambda x: run.apply("(sin({0})/{0})", run.apply("(pi*{0})", x)),
        np.polyval: lambda p, x: reduce(lambda total, coefficient: total * x + coefficient, p),
        np.copy: lambda x: +x,
        np.zeros_like: lambda x: run.apply("(0*{0})", x),
        np.ones_like: lambda x: run.apply("(0*{0} + 1)", x),
        np.stack: _gathered,
        np.column_stack: _gathered,
    }


class Symbol:
    """A number or, if it can choose between two terms, a truth value."""

    __slots__ = ("_run", "_term", "_choose", "_changed")

    def __init__(self, run: Run, term: Term, choose: Callable[[Term, Term], Term] | None = None) -> None:
        self._run, self._term, self._choose, self._changed = run, term, choose, False

    def __bool__(self) -> bool:
        return self._run.decide(_truth(self._run, self))

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *values: Any, **keywords: Any) -> Any:
        name, homes = ufunc.__name__, (np, sys.modules.get("scipy.special"))
        if method != "__call__" or keywords or not any(getattr(home, name, None) is ufunc for home in homes):
            self._run.refuse(f"it calls {name} in a way that has no formula")
        return self._each(name, *values)

    def _each(self, name: str, *values: Any) -> Any:
        if all(type(value) not in (np.ndarray, list, tuple) for value in values):
            return self._run.ufunc(name, *values)
        arrays = [np.array(value, object) for value in values]
        return np.frompyfunc(partial(self._run.ufunc, name), len(values), 1)(*arrays)

    def __array_function__(self, function: Any, types: object, values: Any, keywords: Any) -> Any:
        try:
            return _functions(self._run)[function](*values, **keywords)
        except Exception:
            self._run.refuse(f"it calls {function.__name__} in a way that has no formula")

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__array"):  # NumPy looks for these
            raise AttributeError(name)
        if name == "clip":
            return partial(_clip, self)
        # NumPy takes the sine of an array of objects by calling their methods.
        if name in _FORMS and type(getattr(np, name, 0)) is np.ufunc:
            return partial(self._each, name, self)
        self._run.refuse(f"it reads the attribute {name} of a number")

    @property  # type: ignore[misc]
    def __class__(self) -> Any:  # isinstance asks, once the type itself does not match
        self._run.refuse("it asks for the type of a number")

    def __round__(self, digits: int | None = None) -> "Symbol":
        if digits:
            self._run.refuse("it rounds to decimal places")
        return _round(self._run, self)

    def __divmod__(self, other: Any) -> tuple[Any, Any]:
        return self._each("floor_divide", self, other), self._each("remainder", self, other)


def _in_place(self: Symbol, name: str, other: Any) -> Any:
    """Another name for the value would see the change if it were an array, and not if it were a number."""
    result = self._each(name, self, other)
    self._changed = True
    return result


def _define_operators() -> None:
    arithmetic = {
        **{"add": "add", "sub": "subtract", "mul": "multiply", "truediv": "divide", "pow": "power"},
        **{
            "mod": "remainder",
            "floordiv": "floor_divide",
            **{name: f"bitwise_{name}" for name in ("and", "or", "xor")},
        },
    }
    others = {
        **{"neg": "negative", "pos": "positive", "abs": "absolute", "invert": "invert"},
        **{"floor": "floor", "ceil": "ceil", "trunc": "trunc"},
        **dict(zip(["lt", "le", "gt", "ge", "eq", "ne"], _COMPARISONS, strict=True)),
    }
    for method, name in (arithmetic | others).items():
        setattr(Symbol, f"__{method}__", lambda self, *other, name=name: self._each(name, self, *other))
    for method, name in arithmetic.items():
        setattr(Symbol, f"__r{method}__", lambda self, other, name=name: self._each(name, other, self))
        setattr(Symbol, f"__i{method}__", lambda self, other, name=name: _in_place(self, name, other))
    refusals = {
        "float complex": "it needs a plain number, as math.sin and float do",
        "int index": "it needs a plain whole number, as int and indexing do",
        "hash": "it looks a number up, as a dict or a cache does",
        "repr str format": "it turns a number into text",
        "reduce_ex sizeof dir": "it looks inside a number",
    }
    for methods, why in refusals.items():
        for method in methods.split():
            setattr(Symbol, f"__{method}__", lambda self, *_, why=why: self._run.refuse(why))


_define_operators()
