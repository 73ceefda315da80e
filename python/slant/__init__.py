"""The smallest neural network for a formula, with a proof of its worst-case error."""

from ._commands import compile
from ._errors import Error, Impossible, InputError, Refuted, Unknown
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
    "load",
]
