import pickle
import subprocess
import sys
from pathlib import Path
from typing import Any

import pyomo.environ as pyomo
import pytest

import slant


def extreme(model: Any, expression: Any, sense: int = 1) -> float:
    model.del_component("goal")
    model.goal = pyomo.Objective(expr=sense * expression)
    pyomo.SolverFactory("appsi_highs").solve(model)
    return float(pyomo.value(expression))


def binaries(model: Any) -> int:
    return sum(variable.is_binary() for variable in model.component_data_objects(pyomo.Var))


@pytest.fixture(scope="module")
def square() -> slant.Network:
    return slant.compile("1 + x^2", on={"x": (1, 4)}, tol=0.01)


@pytest.mark.parametrize("formulation", ["incremental", "epigraph"])
def test_blocks_share_a_load_and_switch_off(square: slant.Network, formulation: str) -> None:
    model = pyomo.ConcreteModel()
    model.x, model.on = pyomo.Var(range(3)), pyomo.Var(range(3), domain=pyomo.Binary)
    model.unit = pyomo.Block(
        range(3), rule=lambda _, i: square.to_pyomo(model.x[i], formulation=formulation, switch=model.on[i])
    )
    model.demand = pyomo.Constraint(expr=sum(model.x.values()) == 2.2)
    assert extreme(model, sum(unit.out for unit in model.unit.values())) == pytest.approx(2 * 2.21, abs=0.021)
    assert sorted(round(on.value) for on in model.on.values()) == [0, 1, 1]
    assert binaries(model) == 3 * (1 if formulation == "epigraph" else square.report.pieces or 0)
    assert model.x[0].bounds == (None, None)


def test_inputs_are_expressions_or_numbers_and_are_kept_in_range(square: slant.Network) -> None:
    model = pyomo.ConcreteModel()
    model.t, model.shift = pyomo.Var(), pyomo.Param(initialize=1, mutable=True)
    model.curve, model.point = square.to_pyomo(2 * model.t + model.shift), square.to_pyomo(3)
    assert extreme(model, model.t, -1) == pytest.approx(1.5)
    model.shift = 2
    assert extreme(model, model.t, -1) == pytest.approx(1)
    assert (model.curve.out.value, model.point.out.value) == pytest.approx((square(4), square(3)))
    assert model.curve.report.binaries == binaries(model) / 2


def test_a_switch_may_be_an_expression_or_a_constant(square: slant.Network) -> None:
    model = pyomo.ConcreteModel()
    model.x, model.y, model.idle = pyomo.Var(), pyomo.Var(), pyomo.Var(bounds=(0.1, 1))
    model.first = square.to_pyomo(model.x, switch=1 - model.idle)
    model.second = square.to_pyomo(model.y, switch=True)
    assert extreme(model, model.first.out + model.second.out, -1) == pytest.approx(square(4))


def test_several_inputs_and_outputs_with_awkward_names() -> None:
    net = slant.compile("switch*own; switch - own", on={"switch": (0, 2), "own": (0, 1)}, tol=0.05)
    model = pyomo.ConcreteModel()
    model.x = pyomo.Var(["a", "b"])
    model.x["a"].fix(1.5)
    model.x["b"].fix(0.4)
    model.net = net.to_pyomo(model.x, switch=1)
    for sense in (1, -1):
        found = [extreme(model, model.net.out[i], sense) for i in range(2)]
        assert found == pytest.approx(net([1.5, 0.4]), abs=1e-5)


def test_a_concave_output_is_maximised() -> None:
    net = slant.compile("sqrt(x*y)", on={"x": (0, 4), "y": (0, 4)}, tol=0.02, formulation="epigraph")
    model = pyomo.ConcreteModel()
    model.x, model.y = pyomo.Var(), pyomo.Var()
    model.utility = pickle.loads(pickle.dumps(net)).to_pyomo(model.x, model.y, formulation="epigraph")
    model.budget = pyomo.Constraint(expr=model.x + 4 * model.y <= 4)
    assert extreme(model, model.utility.out, -1) == pytest.approx(1, abs=0.02)
    assert binaries(model) == 0


def test_conditions_are_held_or_dropped_aloud() -> None:
    model = pyomo.ConcreteModel()
    model.x, model.y = pyomo.Var(), pyomo.Var()
    net = slant.compile("x + y", on={"x": (0, 1), "y": (0, 1)}, where=["x + 2*y <= 2", "x*y <= 0.9"], tol=0.01)
    with pytest.raises(slant.InputError, match="drop_where"):
        net.to_pyomo(model.x, model.y)
    for _ in range(2):
        with pytest.warns(UserWarning, match="does not enforce"):
            block = net.to_pyomo(model.x, model.y, drop_where=True)
    model.net = block
    assert extreme(model, model.net.out, -1) == pytest.approx(1.5, abs=0.01)


def test_refusals_name_the_cause(square: slant.Network) -> None:
    model = pyomo.ConcreteModel()
    model.x = pyomo.Var()
    with pytest.raises(slant.InputError, match=r"convex.*formulation="):
        slant.compile("sin(x)", on={"x": (0, 6)}, tol=0.1).to_pyomo(model.x, formulation="epigraph")
    for wanted, inputs, options in [
        ("one value for each", (model.x, model.x), {}),
        ("Pyomo variable", ("x",), {}),
        ("switch must be", (model.x,), {"switch": "on"}),
        ("switch must be", (model.x,), {"switch": 0.5}),
        ("unknown formulation", (model.x,), {"formulation": "sos2"}),
    ]:
        with pytest.raises(slant.InputError, match=wanted):
            square.to_pyomo(*inputs, **options)  # type: ignore[arg-type]


def test_the_guide() -> None:
    guide = (Path(__file__).parents[2] / "docs" / "guide-optimisation.md").read_text(encoding="utf-8")
    names: dict[str, Any] = {}
    exec(guide.split("```python")[1].split("```")[0], names)
    assert pyomo.value(names["model"].cost) == pytest.approx(2 * (561 + 7.92 * 350 + 0.001562 * 350**2), abs=1.01)


def test_the_unit_commitment_example() -> None:
    script = Path(__file__).parents[2] / "examples" / "milp" / "commitment.py"
    printed = subprocess.run([sys.executable, script, "3"], check=True, capture_output=True, text=True).stdout
    rows = [[float(cell) for cell in line.split()[2:]] for line in printed.splitlines()[1:]]
    assert len(rows) == 4
    for ours, theirs in (rows[:2], rows[2:]):
        assert max(ours[3], theirs[3]) <= min(ours[2], theirs[2]), "a floor is above a plan"
        assert ours[4] <= 9 * 5 + 1e-4 * ours[2]
    assert rows[0][0] == 9
    assert rows[2][0] < rows[3][0] / 2
