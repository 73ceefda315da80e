"""Runs each ONNX file of one input on the float64 numbers in FILE.in, and writes FILE.out."""
import sys

import numpy as np
import onnx
import onnxruntime

onnxruntime.set_default_logger_severity(3)
options = onnxruntime.SessionOptions()
options.intra_op_num_threads = 1
for path in sys.argv[1:]:
    if onnx.load(path).producer_name == "slant":
        onnx.checker.check_model(path, full_check=True)
    session = onnxruntime.InferenceSession(path, options)
    [source] = session.get_inputs()
    rows = np.fromfile(path + ".in", "<f8").astype(np.float64 if "double" in source.type else np.float32)
    session.run(None, {source.name: rows[:, None]})[0].astype("<f8").tofile(path + ".out")
