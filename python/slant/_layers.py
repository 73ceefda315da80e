"""Builds a model file from another library's layers. None is folded into its neighbour, which would hide rounding."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._errors import InputError
from ._network import Network, from_json


class Line:
    def __init__(self, inputs: int) -> None:
        self._width = inputs
        self._layers: list[dict[str, Any]] = []

    def dense(self, weights: ArrayLike, bias: ArrayLike) -> None:
        self._add("dense", np.atleast_2d(np.asarray(weights, float)), bias, {})

    def each(self, kind: str, weights: ArrayLike, bias: ArrayLike, **more: object) -> None:
        """Add an elementwise layer."""
        column = np.broadcast_to(np.asarray(weights, float), self._width)[:, None]
        self._add(kind, column, bias, more | ({"beta": 1} if kind == "scale" else {}))

    def activate(self, activation: str) -> None:
        if not self._layers or self._layers[-1]["activation"] != "identity":
            self.each("scale", 1, 0)
        self._layers[-1]["activation"] = activation

    def _add(self, kind: str, weights: Any, bias: ArrayLike, more: dict[str, object]) -> None:
        biases = np.broadcast_to(np.asarray(bias, float), len(weights))
        if not (np.isfinite(weights).all() and np.isfinite(biases).all()):
            raise InputError("the model has a weight that is not finite")
        layer = {"kind": kind, "activation": "identity", "inputs": self._width, "outputs": len(weights)}
        self.extend([layer | {"weights": weights.tolist(), "bias": biases.tolist()} | more])

    def extend(self, layers: list[dict[str, Any]]) -> None:
        self._layers += layers
        self._width = layers[-1]["outputs"]

    def network(self, precision: str, names: list[str] | None = None) -> Network:
        if not self._layers:
            self.each("scale", 1, 0)
        model = {"format": "slant", "version": 1, "precision": precision, "layers": self._layers}
        return from_json(model | ({"inputs": names} if names else {}))


def checked(net: Network, rows: Any, values: Any, original: str) -> Network:
    """Refuse a conversion that does not give the original's values, as when that has code which was not seen."""
    ours, finite = net(rows), np.isfinite(values)
    slack = (1e-4 if net.report.precision == "float32" else 1e-11) * max(np.abs(values[finite]).max(initial=0), 1e-3)
    if ours.shape != values.shape or not (np.abs(ours - values)[finite] <= slack).all():
        raise InputError(f"the {original} computes something other than its layers do, so it cannot be converted")
    return net
