"""Pyomo blocks. The Go program writes the rows, and this only copies them."""

import json
import numbers
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import pyomo.environ as pyomo

from . import _program
from ._errors import InputError
from ._report import Report

if TYPE_CHECKING:
    from ._network import Network

_MOST_KEPT = 8


def block(net: "Network", inputs: Sequence[Any], switch: Any, options: Mapping[str, object]) -> Any:
    if "copies" in options:
        raise TypeError("unexpected keyword argument 'copies': make a block for each copy")
    inputs = _listed(inputs)
    if len(inputs) != len(net.inputs):
        raise InputError(
            f"the network's inputs are {', '.join(net.inputs)}: give one value for each, not {len(inputs)}"
        )
    for name, given in zip(net.inputs, inputs, strict=True):
        if not _is_number(given):
            raise InputError(f"the input {name} must be one Pyomo variable, expression or number, not {given!r}")
    if switch is not None and not _is_switch(switch):
        raise InputError(f"switch must be a binary variable, an expression of such, or 0 or 1, not {switch!s}")
    program, report = _rows(net, {**options, "switch": None if switch is None else _free_name(net)})
    variables, first, outputs = program["variables"], program["inputs"], program["outputs"]
    columns: list[Any] = [None] * len(variables)
    result = pyomo.Block(concrete=True)
    result.report = report

    def declare(name: str, places: range, indexed: bool = True) -> None:
        component = pyomo.Var(range(len(places))) if indexed else pyomo.Var()
        result.add_component(name, component)
        for place, variable in zip(places, component.values(), strict=True):
            variable.domain = pyomo.Binary if variables[place]["binary"] else pyomo.Reals
            variable.bounds = variables[place]["low"], variables[place]["high"]
            columns[place] = variable

    # The block has its own inputs, since the rows' scaling relies on their bounds, and the caller's stay as they are.
    declare("inputs", range(first))
    declare("out", range(first, first + outputs), indexed=outputs > 1)
    declare("own", range(first + outputs, len(variables) - (switch is not None)))
    result.given = pyomo.Constraint(range(first), rule=lambda _, i: columns[i] == inputs[i])
    if switch is not None:
        if getattr(switch, "is_variable_type", bool)() and switch.is_binary():
            columns[-1] = switch
        else:  # a binary of the block's own lets whatever is tied to it be only 0 or 1
            declare("switch", range(len(variables) - 1, len(variables)), indexed=False)
            result.switched = pyomo.Constraint(expr=result.switch == switch + 0)
    rows = program["rows"]

    def constraint(_: Any, i: int) -> Any:
        row = rows[i]
        total = pyomo.quicksum(factor * columns[k] for k, factor in zip(row["variables"], row["factors"], strict=True))
        if row["relation"] == "=":
            return total == row["side"]
        return total <= row["side"] if row["relation"] == "<=" else total >= row["side"]

    result.rows = pyomo.Constraint(range(len(rows)), rule=constraint)
    return result


def _rows(net: "Network", options: dict[str, object]) -> tuple[dict[str, Any], Report]:
    """A schedule asks for the same rows hundreds of times, so the network keeps them."""
    key = repr(sorted(options.items()))
    if (known := net._programs.get(key)) is None:
        limit = {"timeout": 0} if net.report.verdict == "proved" else {}
        with _program.folder() as scratch:
            report = _program.run(scratch, "constraints", [net._file(scratch)], limit | options)
            known = json.loads((scratch / "constraints.json").read_bytes()), report
        if len(net._programs) >= _MOST_KEPT:
            net._programs.clear()
        if not options.get("drop_where"):  # which must warn each time
            net._programs[key] = known
    return known


def _listed(inputs: Sequence[Any]) -> Sequence[Any]:
    """One list or indexed variable stands for its members."""
    if len(inputs) != 1 or isinstance(inputs[0], str):
        return inputs
    if getattr(inputs[0], "is_indexed", bool)():
        return list(inputs[0].values())
    return list(inputs[0]) if isinstance(inputs[0], list | tuple) else inputs


def _is_number(x: Any) -> bool:
    return isinstance(x, numbers.Real) or getattr(x, "is_numeric_type", bool)() and not x.is_indexed()


def _is_switch(x: Any) -> bool:
    return x in (0, 1) if isinstance(x, numbers.Real) else _is_number(x)


def _free_name(net: "Network") -> str:
    name = "switch"
    while name in net.inputs:
        name += "_"
    return name
