"""Reads a target, of any kind, as the command's arguments or as a function to sample."""

import os
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import _options
from ._errors import InputError
from ._formula import NoFormula
from ._function import Function, numbers
from ._trace import trace

_LONGEST_ARGUMENT = 2000  # Windows allows a command line 32,767 characters


@dataclass
class Sampled:
    function: Function
    why: str


def read(target: Any, box: Callable[[], object], options: Mapping[str, Any]) -> list[str] | Sampled:
    """The box is asked for only if the target is not text."""
    parts = list(target) if _options.is_list(target) or getattr(target, "is_Matrix", False) else [target]
    if not parts:
        raise InputError("the target is an empty list")
    if all(isinstance(part, str | os.PathLike | int | float) for part in parts):
        return [_options.text(part) for part in parts]
    ranges = _options.box(box())
    symbolic = any(map(_options.is_sympy, parts))
    if any(isinstance(part, str) or not (symbolic or callable(part)) for part in parts):
        raise InputError("a target is text, a SymPy expression or a function, or a list of one of those kinds")
    for name in ranges:
        if not name.isidentifier() or name in ("e", "pi"):
            raise InputError(f"{name!r} cannot name an input in on=")
    try:
        if not symbolic:
            function = Function(parts, ranges)
            if not function.is_elementwise():
                why = "it gives other values for an array than for its numbers one at a time"
                warnings.warn(f"the function was sampled at single numbers: {why}", stacklevel=3)
                raise NoFormula(why)
            return [trace(function, None if options.get("tol") is None else numbers(options["tol"], "tol").min())]
        from . import _sympy

        _sympy.check_signs(parts, ranges)
        let = options.get("let")
        return [_sympy.text(parts, [*ranges, *(map(str, let) if isinstance(let, Mapping) else ())])]
    except NoFormula as why:
        return Sampled(Function([_sympy.numeric(parts, list(ranges))], ranges) if symbolic else function, str(why))


def arguments(scratch: Path, texts: list[str]) -> list[str]:
    """Put long formulas in files."""
    for i, text in enumerate(texts):
        if len(text) > _LONGEST_ARGUMENT:
            (scratch / f"formula {i + 1}").write_text(text, encoding="utf-8")
    return [f"@{scratch / f'formula {i + 1}'}" if len(t) > _LONGEST_ARGUMENT else t for i, t in enumerate(texts)]
