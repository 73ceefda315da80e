"""Networks and errors for a function that can only be called. Nothing here is a proof, or says that it is."""

import time
from typing import Any

import numpy as np

from . import _options
from ._errors import InputError, Unknown
from ._fit import fit_arrays
from ._function import Function, numbers
from ._network import Network, from_json
from ._program import Floats, Watcher
from ._report import Report

_FIRST_ROWS, _CHECKS, _MOST_ROWS, _ROUNDS = 2048, 20_000, 400_000, 8
_NEED_FORMULA = "relative side where norm weight through within monotone let method assert_ output certificate".split()


def _refuse(options: dict[str, Any], keywords: list[str], why: str) -> None:
    for keyword in keywords:
        if options.get(keyword) is not None:
            raise InputError(f"{keyword}= needs a formula, and the target has none, since {why}")


def compile(function: Function, why: str, options: dict[str, Any], progress: Watcher) -> Network:
    """Fit to samples, and add those of each fresh lot that miss the tolerance, until none does."""
    _refuse(options, _NEED_FORMULA, why)
    if str(options.get("precision")).startswith("int"):
        _refuse(options, ["precision"], why)
    began, curve = time.monotonic(), len(function.names) == 1
    options = {key: value for key, value in options.items() if value is not None and key not in ("on", "depth")}
    options.setdefault("activation", "relu")
    limit = _options.seconds(options.pop("timeout", 60))
    tolerance = numbers(options["tol"], "tol") if "tol" in options else None
    if tolerance is not None:
        if not (tolerance > 0).all():
            raise InputError("tol= must be above 0")
        options["tol"] = tolerance * (0.98 if curve and options["activation"] == "relu" else 0.85)
    elif "units" not in options and "pieces" not in options:
        raise InputError("say how close or how large the network should be: tol=1e-3, or units=20")
    if "units" in options:
        options["hidden"] = options.pop("units")
    x, y = _curve(function, tolerance) if curve else _sample(function, _FIRST_ROWS)
    for _ in range(_ROUNDS):
        left = max(limit - (time.monotonic() - began), 1e-3) if limit else 0
        fitted = fit_arrays(x, y, function.names, options | {"timeout": left}, progress)
        more_x, more_y = _sample(function, _CHECKS)
        x_seen, y_seen = np.vstack([x, more_x]), np.vstack([y, more_y])
        errors = np.abs(fitted(x_seen) - y_seen)
        if tolerance is None or (errors <= tolerance).all():
            model = {key: value for key, value in fitted._json().items() if key != "claim"}
            net = from_json(model | {"least": function.ends[0].tolist(), "greatest": function.ends[1].tolist()})
            fields = net.report.to_dict() | {"pieces": fitted.report.pieces, "seconds": time.monotonic() - began}
            return Network(net._model, ".json", _report(fields, function, why, x_seen, errors))
        missed = np.flatnonzero((errors[len(x) :] > options["tol"]).any(axis=1))[:_FIRST_ROWS]
        x, y = np.vstack([x, more_x[missed]]), np.vstack([y, more_y[missed]])
    raise Unknown(f"fresh samples still show an error of {errors.max():.4g}; the target is only sampled, since {why}")


def verify(net: Network, function: Function, why: str, options: dict[str, Any]) -> Report:
    _refuse(options, [key for key in options if key not in ("on", "tol", "threads", "seed", "timeout")], why)
    x, y = _sample(function, _CHECKS)
    if (x.shape[1], y.shape[1]) != (len(net.inputs), len(net.outputs)):
        raise InputError(f"the model has {len(net.inputs)} inputs and {len(net.outputs)} outputs, unlike the function")
    errors = np.abs(net(x) - y)
    fields = {key: getattr(net.report, key) for key in ("units", "shape", "activation", "precision")}
    if options.get("tol") is not None and not (errors <= numbers(options["tol"], "tol")).all():
        fields["verdict"] = "refuted"
    return _report(fields, function, why, x, errors)


def _sample(function: Function, count: int) -> tuple[Floats, Floats]:
    points = function.points(count)
    return points, function.at(points)


def _curve(function: Function, tolerance: Floats | None) -> tuple[Floats, Floats]:
    """Halve each step until the line between its ends is far closer than the tolerance."""
    x = np.linspace(*function.ends, _FIRST_ROWS + 1)
    y = function.at(x)
    if tolerance is not None and len(tolerance) not in (1, y.shape[1]):
        raise InputError(f"tol= has {len(tolerance)} values for {y.shape[1]} outputs")
    rough = np.arange(_FIRST_ROWS)
    while tolerance is not None and len(rough):
        middles = x[rough] / 2 + x[rough + 1] / 2
        values = function.at(middles)
        off = np.abs(values - (y[rough] + y[rough + 1]) / 2)
        stuck = ((middles == x[rough]) | (middles == x[rough + 1]))[:, 0]
        if (jumps := stuck & (off > tolerance).any(axis=1)).any():
            raise Unknown(
                f"the function seems to jump at {function.place(middles[jumps][0])}, by more than tol= allows"
            )
        if len(x) > _MOST_ROWS:
            raise Unknown(f"{len(x)} samples do not follow the function closely enough: it may be noisy")
        split = ~stuck & (off > tolerance / 100).any(axis=1)
        x, y = (np.insert(old, rough[split] + 1, new[split], axis=0) for old, new in ((x, middles), (y, values)))
        first = rough[split] + np.arange(split.sum())
        rough = np.column_stack([first, first + 1]).ravel()
    return x, y


def _report(fields: dict[str, Any], function: Function, why: str, x: Floats, errors: Floats) -> Report:
    worst = errors.max(axis=1).argmax()
    note = f"the error is sampled at {len(x)} points, not proven: the target has no formula, since {why}"
    fields = {"verdict": "fitted"} | {key: value for key, value in fields.items() if value is not None}
    fields |= {"worst": {"at": x[worst].tolist(), "error": float(errors.max())}, "notes": [note]}
    lines = {
        "network": f"{'-'.join(map(str, fields['shape']))}, {fields['precision']}",
        "refuted" if fields["verdict"] == "refuted" else "sampled": f"{errors.max():.4g} at {function.place(x[worst])}",
        "note": note,
    }
    return Report(fields, "\n".join(f"{label:11}{text}" for label, text in lines.items()))
