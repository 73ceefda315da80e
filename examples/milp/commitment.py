"""Unit commitment in Pyomo: which generators run in each hour, and how hard.

It is solved with Slant's blocks, and with Pyomo's evenly spaced Piecewise at the same proven error.
Usage: python commitment.py [HOURS]
"""

# ruff: noqa: ANN401 (Pyomo has no types)

import math
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyomo.environ as pyomo

import slant

TOLERANCE = 5.0  # of one generator's cost for an hour
SECONDS = 60


@dataclass(frozen=True)
class Generator:
    least: int  # MW
    most: int
    start: float  # the cost of starting
    fuel: str  # the cost of an hour at p MW, which climbs near full load
    valves: str  # what throttling adds to it, which is not convex


GENERATORS = [
    Generator(120, 450, 900, "520 + 7.6*p + 0.0016*p^2 + 400*exp((p-450)/25)", "abs(90*sin(0.028*(p-120)))"),
    Generator(80, 300, 500, "330 + 8.1*p + 0.0022*p^2 + 300*exp((p-300)/20)", "abs(70*sin(0.04*(p-80)))"),
    Generator(30, 160, 150, "110 + 9.4*p + 0.005*p^2 + 200*exp((p-160)/12)", "abs(40*sin(0.06*(p-30)))"),
]

# Adds a generator's cost for an hour to a block, given its power and its switch, and returns that cost.
Cost = Callable[[Any, Any, Any], Any]


def with_slant(formula: str, unit: Generator, convex: bool) -> tuple[Cost, float]:
    """Return a cost, and how far it may be above the true one."""
    formulation = "epigraph" if convex else "incremental"
    net = slant.compile(
        formula, on={"p": (unit.least, unit.most)}, tol=TOLERANCE, side="below", formulation=formulation
    )

    def cost(block: Any, power: Any, running: Any) -> Any:
        block.fuel = net.to_pyomo(power, formulation=formulation, switch=running)
        return block.fuel.out

    return cost, 0.0


def with_piecewise(formula: str, unit: Generator, convex: bool) -> tuple[Cost, float]:
    """Pyomo does not know its error, so Slant finds and proves the fewest even pieces that keep the tolerance."""
    even = slant.compile(formula, on={"p": (unit.least, unit.most)}, tol=TOLERANCE, method="uniform")
    knots = np.linspace(unit.least, unit.most, (even.report.pieces or 1) + 1)
    values = even(knots)

    def cost(block: Any, power: Any, running: Any) -> Any:
        block.load, block.out = pyomo.Var(bounds=(unit.least, unit.most)), pyomo.Var()
        block.fuel = pyomo.Piecewise(
            block.out,
            block.load,
            pw_pts=knots.tolist(),
            f_rule=values.tolist(),
            pw_constr_type="LB" if convex else "EQ",  # with LB, it too needs no binaries
            pw_repn="INC",
            warning_tol=-1.0,
        )
        block.off = pyomo.Constraint(expr=power <= unit.most * running)
        block.on = pyomo.Constraint(expr=power >= unit.least * running)
        block.shift = pyomo.Constraint(expr=block.load == power + unit.least * (1 - running))
        return block.out - float(values[0]) * (1 - running)

    return cost, even.bound or 0.0


def true_cost(formula: str, power: float) -> float:
    return float(eval(formula.replace("^", "**"), {"p": power, "exp": math.exp, "sin": math.sin}))


def commit(hours: int, convex: bool, method: Callable[[str, Generator, bool], tuple[Cost, float]]) -> str:
    formulas = [unit.fuel if convex else f"{unit.fuel} + {unit.valves}" for unit in GENERATORS]
    costs, excesses = zip(*(method(f, unit, convex) for f, unit in zip(formulas, GENERATORS, strict=True)), strict=True)
    slots = [(g, hour) for g in range(len(GENERATORS)) for hour in range(hours)]

    model = pyomo.ConcreteModel()
    model.power = pyomo.Var(slots)
    model.running = pyomo.Var(slots, domain=pyomo.Binary)
    model.starts = pyomo.Var(slots, bounds=(0, 1))
    model.slot = pyomo.Block(slots)
    model.rules = pyomo.ConstraintList()
    for hour in range(hours):
        demand = 560 - 290 * math.cos(2 * math.pi * hour / hours)
        model.rules.add(sum(model.power[:, hour]) == demand)
    for g, hour in slots:
        model.rules.add(model.starts[g, hour] >= model.running[g, hour] - model.running[g, (hour - 1) % hours])
    starting = sum(GENERATORS[g].start * model.starts[g, hour] for g, hour in slots)
    fuel = sum(costs[g](model.slot[g, hour], model.power[g, hour], model.running[g, hour]) for g, hour in slots)
    model.cost = pyomo.Objective(expr=starting + fuel)

    began = time.process_time()
    result = pyomo.SolverFactory("appsi_highs").solve(model, timelimit=SECONDS, options={"threads": 1})
    seconds = time.process_time() - began

    # No plan truly costs less than the solver's bound, less all that the curves can overstate.
    floor = result.problem.lower_bound - hours * sum(excesses)
    plan = pyomo.value(starting) + sum(
        true_cost(formulas[g], model.power[g, hour].value) for g, hour in slots if model.running[g, hour].value > 0.5
    )
    binaries = sum(variable.is_binary() for variable in model.component_data_objects(pyomo.Var))
    return f"{binaries:8} {seconds:7.2f} {plan:9.1f} {floor:9.1f} {plan - floor:6.1f}"


if __name__ == "__main__":
    print("cost    curves    binaries seconds      plan     floor    gap")
    for kind in ("convex", "valves"):
        for name, way in (("Slant", with_slant), ("Piecewise", with_piecewise)):
            print(f"{kind:7} {name:9}", commit(int(sys.argv[1]) if sys.argv[1:] else 24, kind == "convex", way))
