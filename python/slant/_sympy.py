"""SymPy expressions as formulas."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, reduce
from typing import Any

import sympy

from ._errors import InputError
from ._formula import Formula, NoFormula, Term
from ._function import numbers
from ._options import Number

_SAME_NAME = "sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh exp log floor sign erf erfc gamma"
_FORMS = {
    **{getattr(sympy, name): name + "({0})" for name in _SAME_NAME.split()},
    sympy.Abs: "abs({0})",
    sympy.ceiling: "ceil({0})",
    sympy.Pow: "({0}^{1})",
    sympy.Mod: "mod({0}, {1})",
    sympy.atan2: "atan2({0}, {1})",
    sympy.cot: "(cos({0})/sin({0}))",
    sympy.sec: "(1/cos({0}))",
    sympy.csc: "(1/sin({0}))",
    sympy.coth: "(1/tanh({0}))",
    sympy.sech: "(1/cosh({0}))",
    sympy.csch: "(1/sinh({0}))",
    sympy.sinc: "(sin({0})/{0})",
    sympy.frac: "mod({0}, 1)",
    sympy.factorial: "gamma({0} + 1)",
    sympy.loggamma: "if({0} > 0, lgamma({0}), log({0}))",  # below 0 it is not real, so it must not be defined
    sympy.Heaviside: "if({0} == 0, {1}, step({0}))",
}
_FOLDED = {sympy.Add: "({0} + {1})", sympy.Mul: "({0}*{1})", sympy.Max: "max({0}, {1})", sympy.Min: "min({0}, {1})"}


class _Reader:
    def __init__(self, names: Sequence[str]) -> None:
        self.formula = Formula(names)
        self.term = cache(self._term)

    def _term(self, e: Any) -> Term:
        term, kind = self.formula.term, type(e)
        if e.is_Symbol:
            return term(str(e))  # as on= names it: a Dummy is not the Symbol of its name
        if e.is_Float and sympy.Float(float(e)) - e == 0:
            return self.formula.number(float(e))
        if e.is_Rational or e.is_Float:
            return term(f"({sympy.Rational(e)})")
        if e is sympy.pi or e is sympy.E:
            return term("pi" if e is sympy.pi else "e")
        if kind is sympy.Mul:  # as a quotient, 0/0 has its limit
            below = [sympy.Pow(f.base, -f.exp) for f in e.args if _is_reciprocal(f)]
            if above := [f for f in e.args if not _is_reciprocal(f)] if below else None:
                return term("({0}/{1})", self._fold(kind, above), self._fold(kind, below))
        if kind in _FOLDED:
            return self._fold(kind, e.args)
        if kind is sympy.Pow and e.exp is sympy.S.Half:
            return term("sqrt({0})", self.term(e.base))
        if kind is sympy.log and len(e.args) == 2:
            return term("log({0}, {1})", *map(self.term, e.args))
        if kind is sympy.Piecewise:
            outcome = term("log(0)")  # where no condition holds, it has no value
            for value, condition in reversed(e.args):
                outcome = self._choose(condition, self.term(value), outcome)
            return outcome
        if kind not in _FORMS:
            raise NoFormula(f"it uses {kind.__name__}")
        return term(_FORMS[kind], *map(self.term, e.args))

    def _fold(self, kind: type, parts: Sequence[Any]) -> Term:
        return reduce(lambda a, b: self.formula.term(_FOLDED[kind], a, b), map(self.term, parts))

    def _choose(self, condition: Any, yes: Term, no: Term) -> Term:
        if condition is sympy.true or condition is sympy.false:
            return yes if condition else no
        if condition.is_Relational:
            form = f"if({{0}} {condition.rel_op} {{1}}, {{2}}, {{3}})"
            return self.formula.term(form, self.term(condition.lhs), self.term(condition.rhs), yes, no)
        if type(condition) is sympy.And:
            return reduce(lambda rest, part: self._choose(part, rest, no), condition.args, yes)
        if type(condition) is sympy.Or:
            return reduce(lambda rest, part: self._choose(part, yes, rest), condition.args, no)
        if type(condition) is sympy.Not:
            return self._choose(condition.args[0], no, yes)
        raise NoFormula(f"it uses {type(condition).__name__}")


def _is_reciprocal(e: Any) -> bool:
    return bool(e.is_Pow and e.exp.is_Rational and e.exp < 0)


def _applied(expressions: Sequence[Any], names: Sequence[str]) -> list[Any]:
    def apply(e: Any) -> Any:
        if not isinstance(e, sympy.Lambda):
            return e
        own = list(map(str, e.variables))
        if set(own) <= set(names):
            return e.expr
        if len(own) != len(names) or set(own) & set(names):
            raise InputError(f"the Lambda takes {', '.join(own)}, and on= has {', '.join(names)}")
        return e(*map(sympy.Symbol, names))

    return [apply(sympy.sympify(e, strict=True)) for e in expressions]


def check_signs(expressions: Sequence[Any], box: Mapping[str, tuple[Number, Number]]) -> None:
    """SymPy has already made x of Abs(x) if x is positive, so a range may not leave a symbol's sign."""
    for symbol in set().union(*(e.free_symbols for e in _applied(expressions, list(box)))):
        if str(symbol) in box and (symbol.is_nonnegative or symbol.is_nonpositive):
            low, high = numbers(box[str(symbol)], "on")
            if low < 0 and symbol.is_nonnegative or high > 0 and symbol.is_nonpositive:
                side = "negative" if symbol.is_nonnegative else "positive"
                raise InputError(f"SymPy assumes that {symbol} is never {side}, and its range in on= lets it be")


def text(expressions: Sequence[Any], names: Sequence[str]) -> str:
    """Return formulas in these names, or raise NoFormula."""
    expressions = _applied(expressions, names)
    for symbol in set().union(*(e.free_symbols for e in expressions)):
        if str(symbol) not in names:
            raise InputError(f"the expression has the symbol {symbol}, and on= has no range for it")
    reader = _Reader(names)
    return reader.formula.text([reader.term(e) for e in expressions])


def inline(e: Any) -> str:
    """Return an expression or an inequality without definitions, for a keyword."""
    if any(
        not symbol.is_Symbol or not str(symbol).isidentifier() or str(symbol) in ("e", "pi")
        for symbol in e.free_symbols
    ):
        raise InputError(f"{e} has a symbol whose name means something else in a formula")
    if getattr(e, "is_Relational", False):
        return f"{inline(e.lhs)} {e.rel_op} {inline(e.rhs)}"
    reader = _Reader([])
    try:
        return reader.formula.text([reader.term(e)], definitions=False)
    except NoFormula as why:
        raise InputError(f"{e} has no formula, since {why}") from None


def numeric(expressions: Sequence[Any], names: Sequence[str]) -> Callable[..., Any]:
    """Return the expressions as a function of one point, worked out by mpmath."""
    expressions = _applied(expressions, names)
    symbols = {str(symbol): symbol for e in expressions for symbol in e.free_symbols}
    function = sympy.lambdify([symbols.get(name, sympy.Dummy()) for name in names], list(expressions), "mpmath")

    def at(*point: float) -> list[float]:
        try:
            values = [complex(value) for value in function(*point)]
        except NameError as failure:
            raise InputError(f"SymPy cannot work out {failure.name}") from None
        return [value.real if value.imag == 0 else float("nan") for value in values]

    return at
