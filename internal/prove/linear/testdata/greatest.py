"""Reads ReLU networks as JSON, and writes the greatest output of each on [-1, 1]^n, which HiGHS finds."""

import json
import sys

import highspy
import numpy as np


def greatest(layers: list[dict[str, list[float]]]) -> float:
    milp = highspy.Highs()
    milp.silent()
    milp.setOptionValue("mip_rel_gap", 1e-7)
    inputs = len(layers[0]["Weights"]) // len(layers[0]["Bias"])
    values = [milp.addVariable(-1, 1) for _ in range(inputs)]
    low, high = -np.ones(inputs), np.ones(inputs)
    for layer in layers:
        weights = np.reshape(layer["Weights"], (len(layer["Bias"]), -1))
        sums = [
            milp.qsum(float(w) * v for w, v in zip(row, values, strict=True)) + bias
            for row, bias in zip(weights, layer["Bias"], strict=True)
        ]
        if layer is layers[-1]:
            break
        middle, radius = weights @ (low + high) / 2 + layer["Bias"], abs(weights) @ (high - low) / 2
        low, high = np.maximum(middle - radius, 0), np.maximum(middle + radius, 0)
        values = [milp.addVariable(0, top) for top in high]
        for value, total, top, depth in zip(values, sums, high, np.maximum(radius - middle, 0), strict=True):
            on = milp.addBinary()
            milp.addConstrs(value >= total, value <= float(top) * on, value <= total + float(depth) * (1 - on))
    milp.maximize(sums[0])
    return float(milp.getObjectiveValue())


json.dump([greatest(layers) for layers in json.load(sys.stdin)], sys.stdout)
