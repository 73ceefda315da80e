"""Times a long proof on one thread, and on one and two one-thread Dask workers. It needs two idle cores.

The network is 3-32-1 with tanh, and the formula spells it out, so no part of the box is easy.
The argument is the tolerance: a smaller one makes the proof longer.
"""

import json
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from distributed import Client

import slant


def problem() -> tuple[slant.Network, str]:
    random = np.random.default_rng(0)
    weights, bias, last = (random.normal(size=size).round(3).tolist() for size in ((32, 3), 32, (1, 32)))
    layers = [
        {"kind": "dense", "activation": "tanh", "inputs": 3, "outputs": 32, "weights": weights, "bias": bias},
        {"kind": "dense", "activation": "identity", "inputs": 32, "outputs": 1, "weights": last, "bias": [0]},
    ]
    units = zip(last[0], weights, bias, strict=True)
    formula = " + ".join("({})*tanh({}*x + {}*y + {}*z + {})".format(c, *w, b) for c, w, b in units)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "net.json")
        path.write_text(json.dumps({"format": "slant", "version": 1, "precision": "float64", "layers": layers}))
        return slant.load(path), formula


def processor_time() -> float:
    family = [psutil.Process(), *psutil.Process().children(recursive=True)]
    return float(sum(sum(process.cpu_times()[:4]) for process in family))


def timed(name: str, **options: Any) -> float:
    net, formula = problem()
    began, used = time.perf_counter(), processor_time()
    report = slant.verify(net, formula, on=dict.fromkeys("xyz", (-1, 1)), timeout=0, **options)
    seconds = time.perf_counter() - began
    print(
        f"{name}: {report.verdict} in {seconds:.1f} s, with {processor_time() - used:.1f} s of processor time",
        flush=True,
    )
    return seconds


if __name__ == "__main__":
    tolerance = float(sys.argv[1]) if len(sys.argv) > 1 else 1e-6
    alone = timed("one thread", tol=tolerance, threads=1)
    shared = []
    for workers, name in (1, "one worker"), (2, "two workers"):
        with Client(n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as client:
            shared.append(timed(name, tol=tolerance, executor=client.get_executor()))
    print(
        f"two workers are {alone / shared[1]:.2f} times as fast as one thread, and {shared[0] / shared[1]:.2f} as one"
    )
