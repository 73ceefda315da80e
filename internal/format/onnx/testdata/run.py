"""Runs each ONNX file named on the command line in ONNX Runtime, and prints its rows as JSON."""

import json
import sys

import numpy as np
import onnx
import onnxruntime

onnxruntime.set_default_logger_severity(3)
results = {}
for path in sys.argv[1:]:
    if onnx.load(path).producer_name == "slant":
        onnx.checker.check_model(path, full_check=True)
    session = onnxruntime.InferenceSession(path)
    [source] = session.get_inputs()
    shape = [size if isinstance(size, int) else 5 for size in source.shape]
    dtype = np.float64 if "double" in source.type else np.float32
    batches = np.random.default_rng(0).uniform(-2, 2, [8, *shape]).astype(dtype)
    batches[0] = 0
    runs = [session.run(None, {source.name: batch}) for batch in batches]
    outputs = np.array([run[0] if len(run) == 1 else np.hstack(run) for run in runs])
    results[path] = {"inputs": batches.ravel().tolist(), "outputs": outputs.ravel().tolist()}
json.dump(results, sys.stdout)
