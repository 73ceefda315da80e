"""Tables for `fit`. Arrays travel as binary, and a data frame with named roles or text as CSV."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from . import _program
from ._errors import InputError
from ._network import Network, as_floats, made, numbered
from ._program import Floats, Watcher

_OF_FILES = "target ignore grid labels test_labels sheet skip encoding drop_bad_rows decimal".split()


def fit(data: Any, y: Any = None, *, progress: Watcher = None, **options: Any) -> Network:
    """Fit a network to data. Only `tol` gives a bound, and it is about the rows.

    Args:
        data: rows of inputs, as an array or a data frame; or the path of anything that `slant fit` reads.
        y: the targets, one or a row for each row of `data`. Text, or `classify=True`, makes them labels.
            By default they are the last column of `data` or, in a file or a frame, those that `target` names.
        progress: as for `compile`.
        options: the flags of `slant fit`, such as `tol`, `pieces`, `hidden=(64, 64)` and `seed`.
            With arrays, `test` is a pair like `data` and `y`, and `sigma` has a number for each row.
    """
    is_path, is_frame = isinstance(data, str | os.PathLike), hasattr(data, "to_csv") and hasattr(data, "columns")
    if is_path and y is not None:
        raise InputError("a file has its own targets: name them with target=, and leave out y")
    if not is_path and not (is_frame and (y is None or any(kind.kind not in "biuf" for kind in data.dtypes))):
        return fit_arrays(data, y, None, options, progress)
    with _program.folder() as scratch:
        test = options.get("test")
        if is_frame:
            data = _csv(scratch / "data.csv", data, y, options)
        if test is not None and not isinstance(test, str | os.PathLike):
            rows, targets = test if isinstance(test, tuple) else (test, None)
            options["test"] = _csv(scratch / "test.csv", rows, targets, {})
        return made(scratch, _program.run(scratch, "fit", [os.fsdecode(data)], options, progress=progress))


def _csv(path: Path, frame: Any, y: Any, options: dict[str, Any]) -> Path:
    if not hasattr(frame, "to_csv"):
        raise InputError("with a file or a data frame, test= is a file or a data frame too")
    if y is not None:
        targets = _rows(np.asarray(y), "y", len(frame))
        options["target"] = _names(y, "out", targets.shape[1])
        if taken := set(options["target"]) & set(map(str, frame.columns)):
            raise InputError(f"the data has a column {min(taken)!r}, which is the name of a target")
        frame = frame.assign(**dict(zip(options["target"], targets.T, strict=True)))
    frame.to_csv(path, index=False)
    options.setdefault("decimal", "point")
    return path


def fit_arrays(x: Any, y: Any, names: Sequence[str] | None, options: dict[str, Any], progress: Watcher) -> Network:
    options = {key: value for key, value in options.items() if value is not None}
    for keyword in _OF_FILES:
        if options.get(keyword, False) is not False:
            raise InputError(f"{keyword}= is for a file, or a data frame that holds its targets")
    with _program.folder() as scratch:
        header: dict[str, Any] = {"inputs": names, "classify": options.pop("classify", False)}
        _write(scratch / "data.table", header, x, y, options.pop("sigma", None))
        if "test" in options:
            rows, targets = options["test"] if isinstance(options["test"], tuple) else (options["test"], None)
            if hasattr(rows, "columns") and hasattr(x, "columns"):
                rows = rows[list(x.columns)]
            options["test"] = scratch / "test.table"
            _write(options["test"], header, rows, targets, None)
        return made(scratch, _program.run(scratch, "fit", [scratch / "data.table"], options, progress=progress))


def _write(path: Path, header: dict[str, Any], x: Any, y: Any, sigma: Any) -> None:
    """Write a table. The first one gives the header its names and classes, and a later one must agree."""
    inputs = _rows(as_floats(x), "the data", None)
    if y is None:
        inputs, y = inputs[:, :-1], inputs[:, -1]
    targets = _rows(np.asarray(y), "y", len(inputs))
    header["inputs"] = header["inputs"] or _names(x, "x", inputs.shape[1])
    header.setdefault("targets", _names(y, "out", targets.shape[1]))
    if not inputs.size or (inputs.shape[1], targets.shape[1]) != (len(header["inputs"]), len(header["targets"])):
        raise InputError(f"there are {len(inputs)} rows of {inputs.shape[1]} inputs and {targets.shape[1]} targets")
    if header["classify"] or any(isinstance(cell, str) for cell in targets.flat[:1]):
        targets = _labels(targets, header)
    columns = {"the data": inputs, "y": as_floats(targets)}
    if sigma is not None:
        columns["sigma="] = _rows(as_floats(sigma).ravel(), "sigma=", len(inputs))
    with path.open("wb") as file:
        file.write(json.dumps(header | {"rows": len(inputs)}).encode() + b"\n")
        for name, values in columns.items():
            for row, column in np.argwhere(~np.isfinite(values))[:1]:
                raise InputError(f"{name} has {values[row, column]} at [{row}, {column}]")
            file.write(np.asarray(values, "<f8").tobytes())


def _labels(targets: Any, header: dict[str, Any]) -> Floats:
    if targets.shape[1] != 1:
        raise InputError("a classifier has one label for each row")
    cells = targets.ravel().tolist()
    if any(cell is None or cell != cell for cell in cells):
        raise InputError("a label is missing")
    texts = {cell: str(cell).removesuffix(".0" if isinstance(cell, float) else "") for cell in set(cells)}
    order = sorted(texts, key=lambda cell: (isinstance(cell, str), cell))
    places = {text: i for i, text in enumerate(header.setdefault("classes", [texts[cell] for cell in order]))}
    if strangers := set(texts.values()) - set(places):
        raise InputError(f"test= has the label {min(strangers)!r}, which the data lacks")
    return np.array([[places[texts[cell]]] for cell in cells], float)


def _rows(array: Any, name: str, count: int | None) -> Any:
    if array.ndim not in (1, 2) or count not in (None, len(array)):
        raise InputError(
            f"{name} must have {count or 'some'} rows of one or more numbers, and its shape is {array.shape}"
        )
    return array[:, None] if array.ndim == 1 else array


def _names(values: Any, stem: str, count: int) -> list[str]:
    names = list(getattr(values, "columns", [getattr(values, "name", None)]))
    return names if all(isinstance(name, str) for name in names) else numbered(stem, count)
