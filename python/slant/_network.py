"""A network, held as the bytes of its model file."""

import json
import os
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from . import _program
from ._errors import InputError
from ._options import FilePath
from ._program import Floats
from ._report import Report

if TYPE_CHECKING:
    import torch

    from .sklearn import SlantRegressor


class Network:
    """A function of arrays, with what is proven of its error. It never changes, so threads may share it.

    `compile`, `fit`, `logic` and `load` make one.
    """

    def __init__(self, model: bytes, extension: str, report: Report) -> None:
        self._model, self._extension, self._report = model, extension, report
        self._proof = report if report.verdict else None
        self._programs: dict[str, tuple[dict[str, Any], Report]] = {}

    @property
    def report(self) -> Report:
        """The report of the call that made it. For a loaded claim it has no verdict, and repeats the file."""
        return self._report

    @property
    def bound(self) -> float | None:
        """The proven bound on the error, or None. A loaded claim is proven afresh when this is first read."""
        if self._proof is None:
            with _program.folder() as scratch:
                try:
                    self._proof = _program.run(scratch, "verify", [self._file(scratch)], {}, verdicts=True)
                except InputError as failure:
                    self._proof = Report({"error": str(failure)})
            if self._proof.verdict != "proved":
                warnings.warn(f"the saved claim is not proven: {self._proof.error}", stacklevel=2)
        if self._proof.verdict != "proved":
            return None
        return max(self._proof.bound or 0.0, self._report.bound or 0.0)

    @property
    def inputs(self) -> list[str]:
        """The names of the inputs, in the order of a row."""
        return _names(self._report.inputs, "x", self._shape[0])

    @property
    def outputs(self) -> list[str]:
        """The names of the outputs."""
        return _names(self._report.classes or self._report.outputs, "out", self._shape[-1])

    @property
    def _shape(self) -> list[int]:
        return self._report.shape or []

    def __call__(self, x: ArrayLike, /, *others: ArrayLike) -> Floats:
        """Evaluate the network in its own precision. The bound holds only inside the ranges.

        The last axis of `x` is the inputs, and that of the result the outputs. A data frame's columns are matched
        by name. With one input and one output, `x` has any shape, which the result keeps. Several inputs may also
        come one array each, as `net(x, y)`; they are broadcast, and a single output then has no axis of its own.
        """
        return self._apply(x, others, {})

    def probabilities(self, x: ArrayLike, /) -> Floats:
        """Return a classifier's share for each of `report.classes`."""
        return self._apply(x, (), {"probabilities": True})

    def _apply(self, x: ArrayLike, others: tuple[ArrayLike, ...], options: dict[str, object]) -> Floats:
        inputs, outputs = self._shape[0], self._shape[-1]
        if others:
            rows, bare = np.stack(np.broadcast_arrays(*map(as_floats, (x, *others))), axis=-1), True
        else:
            rows = as_floats(self._columns(x))
            if bare := inputs == 1 and (rows.ndim < 2 or rows.shape[-1] != 1):
                rows = rows[..., None]
        if rows.shape[-1:] != (inputs,):
            raise InputError(f"the network takes rows of {inputs} inputs, and the array's shape is {rows.shape}")
        # A recurrent network starts afresh for each sequence of rows.
        recurrent = self._report.architecture in ("lstm", "dnc") and rows.ndim > 2
        with _program.folder() as scratch:
            model = self._file(scratch)
            batches = rows.reshape(-1, *rows.shape[-2:]) if recurrent and rows.size else [rows]
            values = np.concatenate([_program.transform(scratch, "apply", [model], one, options) for one in batches])
        return values.reshape(rows.shape[:-1] + (() if bare and outputs == 1 else (outputs,)))[()]

    def _columns(self, x: Any) -> Any:
        if not hasattr(x, "columns") or not self._report.inputs:
            return x
        given = {str(name): x[name] for name in x.columns}
        for category in self._report.categories or []:
            if category.column in given:
                cells = np.asarray(given[category.column]).astype(str)
                if strangers := set(cells) - set(category.values):
                    raise InputError(f"{category.column} has the value {min(strangers)!r}, which was not learned")
                given |= {f"{category.column}={value}": cells == value for value in category.values}
        missing = [name for name in self.inputs if name not in given]
        if len(missing) == len(self.inputs):
            return x
        if missing:
            raise InputError(f"the table has no column {missing[0]!r}, which is an input of the network")
        return np.column_stack([as_floats(given[name]) for name in self.inputs])

    def save(self, path: FilePath, **options: object) -> Report:
        """Write the network in the format that the extension names, such as .onnx, .json, .c or .lp.

        The claim is proven afresh first, and the report has the bound of what was written.
        The options are those of `slant export`, such as `name` and `clamp`.
        """
        limit = {"timeout": 0} if self._report.verdict == "proved" else {}  # it has been proven once
        with _program.folder() as scratch:
            return _program.run(scratch, "export", [self._file(scratch)], limit | options | {"output": path})

    def export(self, extension: str, **options: object) -> bytes:
        """Return what `save` writes to a file with this extension."""
        with _program.folder() as scratch:
            path = scratch / f"network.{extension.lstrip('.')}"
            self.save(path, **options)
            return path.read_bytes()

    def to_pyomo(self, *variables: Any, formulation: str = "incremental", switch: Any = None, **options: object) -> Any:
        """Return a Pyomo block whose `out` is the network of some variables or expressions, which it keeps in range.

        With several outputs, `out` is indexed from 0. The "epigraph" formulation has no binaries: `out` is then at
        least a convex network, or at most a concave one. `switch` is a binary: at 0 the inputs and outputs are 0.
        The block's `report` has its `binaries`, `bound` and `notes`. Other options are those of an .lp file.
        """
        from ._pyomo import block

        return block(self, variables, switch, {"formulation": formulation, **options})

    def plot(self, path: FilePath, **options: object) -> None:
        """Draw the network in an .svg or .png file, with the options of `slant plot`."""
        with _program.folder() as scratch:
            _program.run(scratch, "plot", [self._file(scratch)], options | {"output": path})

    def to_torch(self) -> "torch.nn.Module":
        """Return a module in the network's precision, which takes a batch of rows."""
        from . import _to_torch

        return _to_torch.convert(self._json(), len(self.inputs))

    def to_sklearn(self) -> "SlantRegressor":
        """Return a fitted regressor that predicts with this network. Fitting it again replaces the network."""
        from .sklearn import SlantRegressor

        regressor = SlantRegressor()
        regressor.network_, regressor.n_features_in_ = self, len(self.inputs)
        return regressor

    def _repr_svg_(self) -> str:
        with _program.folder() as scratch:
            self.plot(scratch / "network.svg")
            return (scratch / "network.svg").read_text(encoding="utf-8")

    def __repr__(self) -> str:
        claim = f"error <= {self._report.bound or 0}" if self._report.verdict == "proved" else self._report.verdict
        return f"<slant.Network {'-'.join(map(str, self._shape))}, {claim or 'loaded'}>"

    def _file(self, scratch: Path) -> Path:
        path = scratch / f"model{self._extension}"
        path.write_bytes(self._model)
        return path

    def _json(self) -> dict[str, Any]:
        model: dict[str, Any] = json.loads(self._model if self._extension == ".json" else self.export(".json"))
        return model


def load(path: FilePath) -> Network:
    """Read a .json or .onnx model, or a .csv file of knots. The file is not needed afterwards."""
    path = Path(os.fsdecode(path))
    with _program.folder() as scratch:
        report = _program.run(scratch, "show", [path], {})
        extension = ".onnx.gz" if path.name.lower().endswith(".onnx.gz") else path.suffix.lower()
        if ".onnx" in extension and report.verdict == "fitted":  # another tool's may have its weights in a second file
            _program.run(scratch, "export", [path], {"output": scratch / "whole.json"})
            path, extension = scratch / "whole.json", ".json"
        return Network(path.read_bytes(), extension, report)


def from_json(model: dict[str, Any]) -> Network:
    with _program.folder() as scratch:
        (scratch / "model.json").write_text(json.dumps(model))
        return load(scratch / "model.json")


def made(scratch: Path, report: Report) -> Network:
    """Return the network that a command has left in its folder."""
    return Network((scratch / "made.json").read_bytes(), ".json", report)


def as_floats(x: Any) -> Floats:
    try:
        array = np.asarray(x.detach().cpu() if hasattr(x, "detach") else x)
        if array.dtype.kind in "biufO":
            return array.astype(np.float64, copy=False)
    except (TypeError, ValueError) as failure:
        raise InputError(f"that is no array of real numbers: {failure}") from None
    raise InputError(f"that is no array of real numbers: its type is {array.dtype}")


def _names(names: list[str] | None, stem: str, count: int) -> list[str]:
    return names if names and len(names) == count else numbered(stem, count)


def numbered(stem: str, count: int) -> list[str]:
    return [stem] if count == 1 else [f"{stem}{i + 1}" for i in range(count)]
