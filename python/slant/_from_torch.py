"""PyTorch modules as networks. A line of common layers is read directly, and any other module through ONNX."""

import warnings
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Any

import numpy as np
import torch
from torch import nn

from . import _layers, _program
from ._errors import InputError
from ._network import Network, load

_PRECISIONS = {torch.float32: "float32", torch.float64: "float64"}

# Each is given the module, and a function that writes a constant as the module's precision holds it.
_ACTIVATIONS: dict[type, Callable[[Any, Callable[[float], str]], str | None]] = {
    nn.ReLU: lambda m, number: "relu",
    nn.Tanh: lambda m, number: "tanh",
    nn.Sigmoid: lambda m, number: "sigmoid",
    nn.SiLU: lambda m, number: "silu",
    nn.GELU: lambda m, number: "gelu" if m.approximate == "none" else None,
    nn.LeakyReLU: lambda m, number: f"max(x, 0) + {number(m.negative_slope)}*min(x, 0)",
    nn.ELU: lambda m, number: f"max(x, 0) + {number(m.alpha)}*expm1(min(x, 0))",
    nn.Hardtanh: lambda m, number: f"min(max(x, {number(m.min_val)}), {number(m.max_val)})",
    nn.ReLU6: lambda m, number: f"min(max(x, {number(m.min_val)}), {number(m.max_val)})",
    nn.Softsign: lambda m, number: "x/(1 + abs(x))",
    nn.Softplus: lambda m, number: f"if(x > {number(m.threshold)}, x, softplus(x))" if m.beta == 1 else None,
}


def convert(module: Any, inputs: int | None) -> Network:
    if not isinstance(module, nn.Module):
        raise InputError(f"a {type(module).__name__} is no PyTorch module")
    for part in module.modules():
        if part.training and isinstance(part, nn.modules.dropout._DropoutNd | nn.modules.batchnorm._BatchNorm):
            raise InputError(f"the module's {type(part).__name__} is in training mode: call its eval() first")
    tensors = [t for t in (*module.parameters(), *module.buffers()) if t.is_floating_point()] or [torch.zeros(())]
    dtype, device = tensors[0].dtype, tensors[0].device
    if dtype not in _PRECISIONS or any(t.dtype != dtype for t in tensors):
        raise InputError("the module's weights must all be float32, or all float64")
    first = next((part.in_features for part in module.modules() if isinstance(part, nn.Linear)), None)
    inputs = (first or inputs) if _is_plain(module) else (inputs or first)
    if not inputs:
        raise InputError("the module has no linear layer that tells its count of inputs: give inputs=")
    rows = torch.tensor(np.random.default_rng(0).normal(size=(32, inputs)), dtype=dtype, device=device)
    try:
        with torch.no_grad():
            values = module(rows.clone()).reshape(len(rows), -1).cpu().numpy()
    except Exception as failure:
        raise InputError(f"the module does not turn rows of {inputs} inputs into one tensor: {failure}") from failure
    net = _read(module, inputs, dtype) or _exported(module, rows[:1])
    return _layers.checked(net, rows.cpu().numpy(), values, "module")


def _is_plain(module: nn.Module) -> bool:
    """Report whether the module's own code is all PyTorch's."""
    shared = nn.modules.module._global_forward_hooks or nn.modules.module._global_forward_pre_hooks
    return not shared and all(
        type(part).__module__.startswith("torch.nn.modules.")
        and not (part._forward_hooks or part._forward_pre_hooks or "forward" in vars(part))
        for part in module.modules()
    )


def _in_line(module: nn.Module) -> Iterator[Any]:
    if type(module) is nn.Sequential:
        for part in module:
            yield from _in_line(part)
    else:
        yield module


def _read(module: nn.Module, inputs: int, dtype: torch.dtype) -> Network | None:
    if not _is_plain(module):
        return None
    line = _layers.Line(inputs)

    def number(value: float) -> str:
        return f"({Decimal(torch.tensor(value, dtype=dtype).item())})".lower()

    for part in _in_line(module):
        kind = type(part)
        if kind is nn.Linear:
            line.dense(part.weight.tolist(), 0 if part.bias is None else part.bias.tolist())
        elif kind is nn.BatchNorm1d and part.running_mean is not None:
            scale, bias = (default if t is None else t.tolist() for t, default in ((part.weight, 1), (part.bias, 0)))
            spread = {"mean": part.running_mean.tolist(), "variance": part.running_var.tolist()}
            line.each("normalize", scale, bias, epsilon=torch.tensor(part.eps, dtype=dtype).item(), **spread)
        elif kind in _ACTIVATIONS and (activation := _ACTIVATIONS[kind](part, number)):
            line.activate(activation)
        elif kind not in (nn.Identity, nn.Dropout, nn.Flatten):
            return None
    return line.network(_PRECISIONS[dtype])


def _exported(module: nn.Module, row: torch.Tensor) -> Network:
    """torch.export refuses code that branches on a value, where tracing would follow one branch."""
    with _program.folder() as scratch, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:  # its optimiser would fold layers together, and hide their rounding
            program: Any = torch.onnx.export(
                module, (row,), scratch / "module.onnx", dynamo=True, optimize=False, verbose=False
            )
        except Exception as failure:
            cause = str(failure.__cause__ or failure).strip().partition("\n")[0]
            raise InputError(f"PyTorch cannot export the module to ONNX: {cause}") from failure
        if row.dtype is torch.float64:
            _check_constants(program.exported_program.graph)
        try:
            return load(scratch / "module.onnx")
        except InputError as failure:
            raise InputError(str(failure).replace(str(scratch / "module.onnx"), "the module, in ONNX")) from None


def _check_constants(graph: torch.fx.Graph) -> None:
    """The exporter rounds Python's numbers to float32, in a float64 module too."""
    for node in graph.nodes:
        schema = getattr(node.target, "_schema", None)
        if schema is None or "dropout" in schema.name:
            continue
        rest = [node.kwargs.get(argument.name, argument.default_value) for argument in schema.arguments]
        for value in *node.args, *rest[len(node.args) :]:
            if isinstance(value, int | float) and torch.tensor(float(value), dtype=torch.float32).item() != float(
                value
            ):
                raise InputError(
                    f"PyTorch's export to ONNX would round the {value} in the module's {schema.name} to float32: "
                    "hold it in a float64 buffer, or call the module's float()"
                )
