"""Times calls from Python, by the clock (the median of 50) and in processor time, the program's included."""

import os
import statistics
import timeit

import numpy as np

import slant

net = slant.compile("gelu(x)", on={"x": (-8, 8)}, tol=1e-4)
million = np.linspace(-8, 8, 1_000_000)
for name, call in {
    "compile of x": lambda: slant.compile("x", on={"x": (0, 1)}, tol=0.1),
    "the same, traced": lambda: slant.compile(lambda x: x, on={"x": (0, 1)}, tol=0.1),
    "net(0.5)": lambda: net(0.5),
    "a million rows": lambda: net(million),
}.items():
    before = sum(os.times()[:4])
    clock = statistics.median(timeit.repeat(call, number=1, repeat=50))
    print(f"{name:18}{1000 * clock:6.1f} ms{1000 * (sum(os.times()[:4]) - before) / 50:6.1f} ms of processor time")
