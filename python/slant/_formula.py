"""Builds the text of formulas, in which what is used twice is a definition."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from typing import NewType

Term = NewType("Term", int)

_MOST_TERMS, _MOST_NESTING = 100_000, 100


class NoFormula(BaseException):
    """Says why a target has no formula. It is no Exception, so that the target's own handlers let it pass."""


class Formula:
    """Terms, each of which is kept once. A term's form has {0}, {1} and so on for its parts."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names = names
        self._terms: list[tuple[str, tuple[Term, ...]]] = []
        self._known: dict[tuple[str, tuple[Term, ...]], Term] = {}

    def term(self, form: str, *parts: Term) -> Term:
        if (form, parts) not in self._known:
            if len(self._terms) == _MOST_TERMS:
                raise NoFormula(f"it has more than {_MOST_TERMS} steps")
            for function in re.findall(r"(\w+)\(", form):
                if function in self._names:
                    raise NoFormula(f"it calls {function}, which is an input's name too")
            self._known[form, parts] = Term(len(self._terms))
            self._terms.append((form, parts))
        return self._known[form, parts]

    def number(self, value: float) -> Term:
        """Return all the digits of a float, since a formula's 0.1 is the decimal, which no float is."""
        if not math.isfinite(value):
            raise NoFormula(f"it uses the value {value}")
        return self.term(f"({Decimal(value)})".lower())

    def text(self, outputs: Sequence[Term], *, definitions: bool = True) -> str:
        uses = Counter(outputs)
        for term in reversed(range(len(self._terms))):
            if uses[Term(term)]:
                form, parts = self._terms[term]
                uses.update(parts[int(place)] for place in re.findall(r"{(\d)}", form))
        stem = "part"
        while any(name.startswith(stem) for name in self._names):
            stem += "_"
        lines: list[str] = []
        texts: dict[Term, str] = {}
        nesting: dict[Term, int] = {}
        for term in sorted(uses):
            form, parts = self._terms[term]
            texts[term] = form.format(*(texts[part] for part in parts))
            nesting[term] = 1 + max((nesting[part] for part in parts), default=0)
            if definitions and parts and (uses[term] > 1 or nesting[term] > _MOST_NESTING):
                name = f"{stem}{len(lines) + 1}"
                lines.append(f"{name} = {texts[term]}")
                texts[term], nesting[term] = name, 0
        # The factor keeps an output from taking a definition's name.
        return ";\n".join(lines + [texts[term] + ("*1" if nesting[term] == 0 else "") for term in outputs])
