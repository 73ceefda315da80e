"""The smallest neural network for a formula, with a proof of its worst-case error.

>>> net = compile("gelu(x)", on={"x": (-8, 8)}, tol=1e-4)
>>> net.report.verdict, net.report.pieces
('proved', 71)
"""

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

from ._commands import compile, from_sklearn, from_torch, logic, range, verify
from ._errors import Error, Impossible, InputError, Refuted, Unknown
from ._fit import fit
from ._network import Network, load
from ._report import Progress, Report

__all__ = [
    "Error",
    "Impossible",
    "InputError",
    "Network",
    "Progress",
    "Refuted",
    "Report",
    "Unknown",
    "compile",
    "fit",
    "from_sklearn",
    "from_torch",
    "load",
    "logic",
    "range",
    "verify",
]

if TYPE_CHECKING:
    from . import sklearn as sklearn
else:

    def __getattr__(name: str) -> ModuleType:
        if name != "sklearn":
            raise AttributeError(f"module 'slant' has no attribute {name!r}")
        return import_module(".sklearn", __name__)
