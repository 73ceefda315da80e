"""The command's JSON, as objects."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass
from typing import Any


class Report:
    """What was found. The fields of the command's JSON are attributes, and one that does not apply is None.

    `str` gives the report for people, and `to_dict` the JSON.
    """

    verdict: str | None
    """"proved", "refuted", "impossible", "unknown", or "fitted" if nothing is promised."""
    bound: float | None
    rounding: float | None
    worst: "Report | None"
    """The worst point found: `worst.at` and `worst.error`."""
    units: int | None
    pieces: int | None
    shape: list[int] | None
    notes: list[str] | None
    error: Any
    """Why the verdict is not "proved"; of `worst`, a number."""

    def __init__(self, fields: Mapping[str, Any], text: str = "") -> None:
        self._fields, self._text = dict(fields), text

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self._fields and name not in _OPTIONAL:
            raise AttributeError(f"the report has no field {name!r}")
        return _attribute(self._fields.get(name))

    def __dir__(self) -> list[str]:
        return [*self._fields, "to_dict"]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Report) and self._fields == other._fields

    def __repr__(self) -> str:
        return f"Report({', '.join(f'{name}={value!r}' for name, value in self._fields.items())})"

    def __str__(self) -> str:
        if self._text:
            return self._text.rstrip()
        return f"{self.verdict}: {self.error}" if self.verdict and self.error else repr(self)

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON object."""
        return deepcopy(self._fields)


def _attribute(value: object) -> object:
    if isinstance(value, list):
        return [_attribute(item) for item in value]
    return Report(value) if isinstance(value, dict) else value


# A misspelt field is an error, and one of these that the report leaves out is None.
_OPTIONAL = frozenset(
    """verdict error notes seconds scope definitions formulas domain where norm weight tolerance relative side
    through within monotone shape_rounding evaluation bound rounding worst architecture units shape
    activation precision pieces pieces_lower_bound floor construction parts inputs outputs classes
    categories span picture rows training train validation test inseparable rmse max_error r2 accuracy
    log_loss counterexample ranges slopes binaries arithmetic assertions proven_share directions lipschitz
    integers mistakes optimizer sequence_accuracy untrained ends_held""".split()
)


@dataclass(frozen=True)
class Progress:
    """How long work stands."""

    stage: str
    done: float | None
    """The share of the stage that is done, if that is known."""
    loss: float | None
    """While training."""
    text: str
    """All of that on one line."""
