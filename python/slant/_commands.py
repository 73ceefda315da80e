"""The commands, as functions. Keywords are the flags' names, with _ for -."""

import os
from collections.abc import Sequence
from concurrent.futures import Executor
from contextlib import nullcontext
from pathlib import Path
from typing import Any, TypeAlias

from . import _options, _program, _sampled, _target
from ._errors import InputError
from ._network import Network, load, made
from ._options import Box, FilePath, Number
from ._program import Watcher
from ._report import Report
from ._sharing import Courier

Target: TypeAlias = Any
"""Text, a SymPy expression or a Python function; or a list of one of those kinds, with one for each output."""
Model: TypeAlias = Any
"""A Network, a path, a PyTorch module or a fitted scikit-learn estimator."""


def compile(
    target: Target, *, on: Box, tol: Number | Sequence[Number] = None, progress: Watcher = None, **options: Any
) -> Network:
    """Build the smallest network found for a target, and prove its error.

    A Python function is traced into a formula. If it cannot be, its error is only sampled: the verdict is then
    "fitted", the bound is None, and a note says why.

    Args:
        target: text, a SymPy expression, or a function with an argument for each input. A list gives several outputs.
        on: each input's range, such as `{"x": (0, "2*pi")}`, in the order of the network's inputs.
        tol: the error allowed, or one for each output. In its place, `units` or `pieces` asks for the least error.
        progress: a function that is given a `Progress` four times a second, or whether to show it on standard error.
            By default it is shown in a terminal or a notebook.
        options: the other flags of `slant compile`, such as `activation`, `side`, `where`, `output` and `timeout`.

    Raises:
        InputError: an argument is wrong, or the target is undefined somewhere.
        Impossible: no such network exists.
        Unknown: none was found within the time or the limits.
    """
    options |= {"on": on, "tol": tol}
    formulas = _target.read(target, lambda: on, options)
    if isinstance(formulas, _target.Sampled):
        return _sampled.compile(formulas.function, formulas.why, options, progress)
    with _program.folder() as scratch:
        arguments = _target.arguments(scratch, formulas)
        return made(scratch, _program.run(scratch, "compile", arguments, options, progress=progress))


def verify(
    model: Model,
    target: Target = None,
    *,
    on: Box | None = None,
    tol: Number | Sequence[Number] = None,
    executor: Executor | None = None,
    progress: Watcher = None,
    **options: Any,
) -> Report:
    """Prove a model's error or a property, or find a point where it fails.

    The report's verdict is "proved", "refuted" or "unknown"; none of them is raised.
    Against a function that cannot be traced it is "refuted", or "fitted" with the worst error sampled.

    Args:
        model: a Network, a path, a PyTorch module or a fitted scikit-learn estimator.
        target: as for `compile`, or the path of a .vnnlib file. By default it is the model's own claim.
        on: each input's range. By default they are those of the claim.
        tol: the error to prove. With a target and without this, the worst error is bracketed.
        executor: shares out the proof's boxes. Its workers need this version of the package.
        progress: as for `compile`.
        options: the other flags of `slant verify`. For a property, write `assert_="out <= 1"`, or a list.
            With `certificate="proof.v"` or `"proof.sollya"`, a proved bound is also written for Rocq or Sollya.

    Raises:
        InputError: an argument is wrong, or the model cannot be read faithfully.
    """
    options |= {"on": on, "tol": tol}
    if executor is not None and not callable(getattr(executor, "submit", None)):
        raise InputError("executor= takes a concurrent.futures.Executor, such as Dask's client.get_executor()")
    net = _network(model, on)
    formulas = [] if target is None else _target.read(target, lambda: on or _claimed_box(net), options)
    if isinstance(formulas, _target.Sampled):
        return _sampled.verify(net, formulas.function, formulas.why, options)
    sharing = nullcontext() if executor is None else Courier(executor, net._model, net._extension)
    with _program.folder() as scratch, sharing as courier:
        arguments = [net._file(scratch), *_target.arguments(scratch, formulas)]
        send = courier.send if courier else None
        return _program.run(scratch, "verify", arguments, options, progress=progress, verdicts=True, send=send)


def range(model: Model, *, on: Box | None = None, progress: Watcher = None, **options: Any) -> Report:
    """Prove the range of each output, as `report.ranges`, and with `slopes=True` that of each derivative.

    The model and `on` are as for `verify`, and the options are the flags of `slant range`.
    """
    net = _network(model, on)
    with _program.folder() as scratch:
        options["on"] = on
        return _program.run(scratch, "range", [net._file(scratch)], options, progress=progress, verdicts=True)


def logic(function: FilePath | Sequence[str], /, *more: str, progress: Watcher = None, **options: Any) -> Network:
    """Build a network of step units for a Boolean function, and prove it exact on every row of 0s and 1s.

    The function is an expression for each output, such as `"sum = a xor b"`, or the path of a PLA file or a truth
    table. The options are the flags of `slant logic`.
    """
    if isinstance(function, os.PathLike):
        function = str(Path(function).absolute())
    arguments = [*([function] if isinstance(function, str) else function), *more]
    if not arguments:
        raise InputError("logic needs a PLA file, a truth table or an expression")
    with _program.folder() as scratch:
        return made(scratch, _program.run(scratch, "logic", arguments, options, progress=progress))


def from_torch(module: Any, inputs: int | None = None) -> Network:
    """Return the network that a PyTorch module computes, in its own precision, or refuse it.

    The module takes a batch of rows. Their length is `inputs`, or by default that of its first linear layer.
    """
    from . import _from_torch

    return _from_torch.convert(module, inputs)


def from_sklearn(estimator: Any) -> Network:
    """Return the network that a fitted regressor's `predict` computes, or refuse it.

    It may be an MLPRegressor, a linear model or a SlantRegressor, and may have scalers before and after it.
    """
    from . import _from_sklearn

    return _from_sklearn.convert(estimator)


def _network(model: Model, on: Box | None) -> Network:
    packages = {kind.__module__.partition(".")[0] for kind in type(model).__mro__}
    if isinstance(model, Network):
        return model
    if isinstance(model, str | os.PathLike):
        return load(model)
    if "torch" in packages:
        return from_torch(model, None if on is None else len(_options.box(on)))
    if "sklearn" in packages:
        return from_sklearn(model)
    raise InputError(f"a model is a Network, a path, a PyTorch module or an estimator, not {type(model).__name__}")


def _claimed_box(net: Network) -> Box:
    if not net.report.domain:
        raise InputError('the model claims no ranges: give each input one, such as on={"x": (0, 1)}')
    return {side.name: (side.low, side.high) for side in net.report.domain}
