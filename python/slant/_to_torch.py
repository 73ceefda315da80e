"""Networks as PyTorch modules."""

import ast
import operator
from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from ._errors import InputError

_NAMED: dict[str, Callable[[], nn.Module]] = {
    "relu": nn.ReLU,
    "tanh": nn.Tanh,
    "sigmoid": nn.Sigmoid,
    "gelu": nn.GELU,
    "silu": nn.SiLU,
    "softplus": lambda: nn.Softplus(threshold=40),  # at the usual 20 it is 2e-9 off
}
_SAME_NAME = """sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh exp exp2 expm1 log1p log2 log10 sqrt
    pow hypot abs floor ceil sign erf erfc sigmoid relu where"""
_OPERATIONS: dict[object, Callable[..., Any]] = {
    **{name: getattr(torch, name) for name in _SAME_NAME.split()},
    **{ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv},
    **{ast.Pow: operator.pow, ast.USub: operator.neg, ast.Eq: operator.eq, ast.NotEq: operator.ne},
    **{ast.Lt: operator.lt, ast.LtE: operator.le, ast.Gt: operator.gt, ast.GtE: operator.ge},
    "ln": torch.log,
    "log": lambda x, base=None: x.log() if base is None else x.log() / base.log(),
    "min": torch.minimum,
    "max": torch.maximum,
    "mod": torch.remainder,
    "clamp": lambda x, low, high: x.maximum(low).minimum(high),
    "cbrt": lambda x: x.sign() * x.abs() ** (1 / 3),
    "round": lambda x: x.sign() * (x.abs() + 0.5).floor(),
    "step": lambda x: (x > 0).to(x.dtype),
    "softplus": lambda x: functional.softplus(x, threshold=40),
    "gelu": functional.gelu,
    "silu": functional.silu,
}


class Activation(nn.Module):
    """A formula in x, as Slant prints it."""

    def __init__(self, formula: str) -> None:
        super().__init__()
        self.formula = formula
        self._tree = ast.parse(formula.replace("^", "**").replace("if(", "where("), mode="eval").body

    def extra_repr(self) -> str:
        return self.formula

    def forward(self, x: Tensor) -> Tensor:
        def value(node: ast.expr) -> Any:
            match node:
                case ast.Name("x"):
                    return x
                case ast.Name("pi" | "e" as name):
                    return x.new_tensor(getattr(torch, name))
                case ast.Constant(int(number) | float(number)):
                    return x.new_tensor(float(number))
                case ast.UnaryOp(sign, operand):
                    return _OPERATIONS[type(sign)](value(operand))
                case ast.BinOp(left, sign, right) | ast.Compare(left, [sign], [right]):
                    return _OPERATIONS[type(sign)](value(left), value(right))
                case ast.Call(ast.Name(name), arguments) if name in _OPERATIONS:
                    return _OPERATIONS[name](*map(value, arguments))
            raise InputError(f"PyTorch has no form for {ast.unparse(node)}, in the activation")

        result: Tensor = value(self._tree)
        return result.expand_as(x)


class Affine(nn.Module):
    """(x - mean)·weight + bias, for each element."""

    def __init__(self, mean: Tensor, weight: Tensor, bias: Tensor) -> None:
        super().__init__()
        self.mean, self.weight, self.bias = nn.Buffer(mean), nn.Parameter(weight), nn.Parameter(bias)

    def forward(self, x: Tensor) -> Tensor:
        return (x - self.mean) * self.weight + self.bias


class Wired(nn.Module):
    """Layers that each read some earlier values, laid end to end. Value 0 is the input."""

    def __init__(self, layers: list[nn.Module], operands: list[list[int]]) -> None:
        super().__init__()
        self.layers, self.operands = nn.ModuleList(layers), operands

    def forward(self, x: Tensor) -> Tensor:
        values = [x]
        for layer, operands in zip(self.layers, self.operands, strict=True):
            values.append(layer(torch.cat([values[i] for i in operands], dim=-1)))
        return values[-1]


class Combine(nn.Module):
    """An operation between the two halves of a row."""

    def __init__(self, operation: str) -> None:
        super().__init__()
        self.operation = operation

    def forward(self, x: Tensor) -> Tensor:
        result: Tensor = getattr(torch, self.operation)(*x.chunk(2, dim=-1))
        return result


class Gather(nn.Module):
    """Picks from a row that constants follow."""

    def __init__(self, indices: Tensor, constants: Tensor) -> None:
        super().__init__()
        self.indices, self.constants = nn.Buffer(indices), nn.Buffer(constants)

    def forward(self, x: Tensor) -> Tensor:
        return torch.cat([x, self.constants.expand(*x.shape[:-1], -1)], dim=-1)[..., self.indices]


def convert(model: dict[str, Any], inputs: int) -> nn.Module:
    if model["precision"] not in ("float32", "float64"):
        raise InputError(f"a network in {model['precision']} has no form in PyTorch")
    dtype = getattr(torch, model["precision"])
    layers = [list(_modules(layer, dtype)) for layer in model["layers"]]
    module: nn.Module = nn.Sequential(*(part for parts in layers for part in parts))
    if any("from" in layer for layer in model["layers"]):
        operands = [layer.get("from", [i]) for i, layer in enumerate(model["layers"])]
        module = Wired([nn.Sequential(*parts) for parts in layers], operands)
    module(torch.zeros(1, inputs, dtype=dtype))  # an activation may yet refuse
    return module


def _modules(layer: dict[str, Any], dtype: torch.dtype) -> Iterator[nn.Module]:
    def tensor(key: str) -> Tensor:
        return torch.tensor(layer[key], dtype=dtype)

    def holding(kind: type[nn.Module], weight: Tensor, *sizes: Any, **options: Any) -> nn.Module:
        module = kind(*sizes, device="meta", **options)  # which draws no random numbers
        module.weight, module.bias = nn.Parameter(weight), nn.Parameter(tensor("bias"))
        return module

    kind, inputs, outputs = layer["kind"], layer["inputs"], layer["outputs"]
    if kind == "dense":
        yield holding(nn.Linear, tensor("weights"), inputs, outputs)
    elif kind == "sparse":
        weights, entries = (
            torch.zeros(outputs, inputs, dtype=dtype),
            torch.tensor(layer["weights"], dtype=torch.float64),
        )
        rows, columns, values = entries.reshape(-1, 3).T
        weights[rows.long(), columns.long()] = values.to(dtype)
        yield holding(nn.Linear, weights, inputs, outputs)
    elif kind in ("scale", "divide"):
        weight, bias = tensor("weights")[:, 0], tensor("bias") * layer.get("beta", 1)
        yield Affine(torch.zeros_like(bias), weight if kind == "scale" else 1 / weight, bias)
    elif kind == "normalize":
        spread = (tensor("variance") + layer.get("epsilon", 0)).sqrt()
        yield Affine(tensor("mean"), tensor("weights")[:, 0] / spread, tensor("bias"))
    elif kind in ("add", "subtract", "multiply", "quotient", "minimum", "maximum"):
        yield Combine("divide" if kind == "quotient" else kind)
    elif kind == "gather":
        yield Gather(torch.tensor(layer["indices"]), torch.tensor(layer.get("constants", []), dtype=dtype))
    elif kind in ("softmax", "log_softmax"):
        yield (nn.Softmax if kind == "softmax" else nn.LogSoftmax)(dim=-1)
    elif kind in ("layer_norm", "rms_norm"):
        yield (nn.LayerNorm if kind == "layer_norm" else nn.RMSNorm)(
            outputs, layer["epsilon"], elementwise_affine=False
        )
    elif kind in ("convolution", "pool"):
        picture = [layer["picture"][side] for side in ("channels", "height", "width")]
        window, filters = (layer["window"]["height"], layer["window"]["width"]), len(layer.get("bias", ()))
        yield nn.Unflatten(-1, tuple(picture))
        if "mean" in layer:
            mean = tensor("mean")[:, None, None]
            yield Affine(mean, torch.ones_like(mean), torch.zeros_like(mean))
        if kind == "pool":
            yield nn.MaxPool2d(window, ceil_mode=True)
        else:
            weights = tensor("weights").reshape(filters, picture[0], *window)
            yield holding(nn.Conv2d, weights, picture[0], filters, window, padding="same")
        yield nn.Flatten(-3)
    else:
        raise InputError(f"a layer of the kind {kind} is not converted to PyTorch: save the network as .onnx")
    activation = layer.get("activation", "identity")
    if activation in _NAMED:
        yield _NAMED[activation]()
    elif activation != "identity":
        yield Activation("step(x)" if activation == "step" else activation)
