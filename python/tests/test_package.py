"""The commands, the network, and the process behind them."""

import gzip
import inspect
import os
import pickle
import re
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pandas
import psutil
import pytest

import slant

UNIT = {"x": (0, 1)}
SQUARE = {"x": (0, 1), "y": (0, 1)}
ENDLESS = 'slant.fit(range(999), range(999), hidden=64, optimizer="adam", epochs=10**8, validation=0, threads=1'


@pytest.fixture(scope="module")
def gelu() -> slant.Network:
    return slant.compile("gelu(x)", on={"x": (-8, 8)}, tol=1e-4)


def test_shapes(gelu: slant.Network) -> None:
    for shape in (), (0,), (1,), (5,), (5, 1), (2, 3), (1_000_000,):
        assert gelu(np.ones(shape)).shape == shape
    assert gelu(np.arange(6)[::-2]).tolist() == gelu([5, 3, 1]).tolist()
    two = slant.compile(["x - y", "x + y"], on=SQUARE, tol=1e-9)
    assert two([[1, 0.25]]) == pytest.approx(np.array([[0.75, 1.25]]), abs=1e-9)
    assert two([1, 0.25]).shape == (2,) and two(np.ones((4, 1)), np.ones(3)).shape == (4, 3, 2)
    assert two(pandas.DataFrame({"y": [0.25], "x": [1], "id": ["a"]})).tolist() == two([[1, 0.25]]).tolist()
    for wrong in np.ones((2, 3)), 1.0, [["a", "b"]], [[1j, 0]], pandas.DataFrame({"x": [1], "z": [1]}):
        with pytest.raises(slant.InputError):
            two(wrong)


def test_files_and_pickles(gelu: slant.Network) -> None:
    for name in "-net.json", "net.onnx":
        gelu.save(name)
        loaded = slant.load(name)
        os.remove(name)
        assert loaded.report.verdict is None and loaded.bound == gelu.bound and loaded(1) == gelu(1)
    Path("net.onnx.gz").write_bytes(gzip.compress(gelu.export(".onnx")))
    assert slant.load("net.onnx.gz")(1) == gelu(1)
    copy = pickle.loads(pickle.dumps(gelu))
    assert copy.report == gelu.report and copy.bound == gelu.bound and copy(1) == gelu(1)
    assert b"fast_gelu" in gelu.export(".c", name="fast_gelu") and "<svg" in gelu._repr_svg_()
    with pytest.raises(AttributeError):
        _ = gelu.report.verdikt


def test_a_false_claim_gives_no_bound(gelu: slant.Network) -> None:
    Path("false.json").write_bytes(gelu.export(".json").replace(b"gelu(x)", b"relu(x)"))
    false = slant.load("false.json")
    with pytest.warns(UserWarning, match="not proven"):
        assert false.bound is None
    with pytest.raises(slant.Refuted):
        false.save("false.c")


def test_keywords_of_every_form() -> None:
    net = slant.compile(
        "-x^k", on={"x": (np.float32(0), "pi/2")}, let={"k": 2}, tol=[0.01], through=[{"x": 0}, {"x": 1}],
        within=(None, 0), monotone="decreasing", timeout=30, output=Path("net.c"), clamp=True,
    )  # fmt: skip
    assert (net.report.through, net.report.within) == (["x=0", "x=1"], ["", "0"]) and Path("net.c").exists()
    assert slant.verify(net).verdict == "proved"
    whole = slant.compile("sqrt(x)", on={"x": (0, 1023)}, tol=0.1, precision="int32", output_step=2**-6)
    assert abs(whole(400) - 20) <= 0.1


@pytest.mark.parametrize(
    ("target", "keywords", "kind", "words"),
    [
        ("1/x", {"tol": 0.1}, slant.InputError, "x = 0"),
        ("x", {}, slant.InputError, "tol=1e-3, or units=20"),
        ("x", {"tol": "wide"}, slant.InputError, 'tol="wide"'),
        ("x", {"units": 1.5}, slant.InputError, "units=1.5"),
        ("x", {"tol": 0.1, "on": {}}, slant.InputError, 'on={"x": (0, 1)}'),
        ("x", {"tol": 0.1, "on": {"x": (0, 1, 2)}}, slant.InputError, "on="),
        ("x", {"tol": 0.1, "threads": -1}, slant.InputError, "threads= and timeout="),
        ("x", {"tol": 0.1, "drop_where": True}, slant.InputError, 'output="FILE.lp"'),
        ("x", {"tol": 0.1, "tolerence": 1}, TypeError, "tolerence"),
        ("x", {"tol": 0.1, "help": True}, TypeError, "help"),
        ([], {"tol": 0.1}, slant.InputError, "empty"),
        ("x", {"tol": 0.1, "where": abs}, slant.InputError, "where= takes no function"),
        (None, {"tol": 0.1}, slant.InputError, "a target is"),
        ("floor(2*x)", {"tol": 0.1}, slant.Impossible, "norm=2"),
        ("exp(x)", {"tol": 1e-30}, slant.Unknown, "round"),
    ],
)
def test_failures_name_keywords(target: Any, keywords: dict[str, Any], kind: type[Exception], words: str) -> None:
    with pytest.raises(kind, match=re.escape(words)) as failure:
        slant.compile(target, **dict(keywords, on=keywords.get("on", UNIT)))
    assert "--" not in str(failure.value) and str(pickle.loads(pickle.dumps(failure.value))) == str(failure.value)


def test_verdicts_are_returned(gelu: slant.Network) -> None:
    report = slant.verify(gelu, "relu(x)", tol=0.1)
    assert report.verdict == "refuted" and report.worst and report.worst.error > 0.1
    assert slant.verify(gelu, assert_=["out >= -0.2", "out <= 8.1"]).verdict == "proved"
    assert gelu(slant.verify(gelu, assert_="out >= 0").counterexample.at) < 0
    declarations = "(declare-const X_0 Real) (declare-const Y_0 Real)"
    Path("p.vnnlib").write_text(f"{declarations} (assert (>= X_0 0)) (assert (<= X_0 1)) (assert (>= Y_0 0.9))")
    assert slant.verify(gelu, Path("p.vnnlib")).verdict == "proved"
    (found,) = slant.range(gelu, on=UNIT, slopes=True).ranges
    assert found.low <= gelu(0) and gelu(1) <= found.high <= 0.85


def test_logic() -> None:
    adder = slant.logic("sum = a xor b", "carry = a and b")
    assert adder([[0, 1], [1, 1]]).tolist() == [[1, 0], [0, 1]] and adder.bound == 0 and adder.outputs[1] == "carry"


def test_fit_to_arrays() -> None:
    x = np.linspace(0, 3, 200)
    curve = slant.fit(x, np.sin(x), tol=0.01, test=(x[:9], np.sin(x[:9])))
    assert curve.bound and np.abs(curve(x) - np.sin(x)).max() <= curve.bound <= 0.01 and curve.report.test.rows == 9
    noisy = x + 5 * (np.arange(200) % 2)
    assert slant.fit(x, noisy, pieces=1, sigma=1 + 1e4 * (np.arange(200) % 2))(1) == pytest.approx(1, abs=0.01)
    sorter = slant.fit(x, np.where(x > 1, "high", "low"), hidden=4, epochs=50)
    assert sorter.report.classes == ["high", "low"] and sorter.probabilities([3])[0].argmax() == 0
    with pytest.raises(slant.InputError, match=r"y has nan at \[3, 0\]"):
        slant.fit(x, np.where(x == x[3], np.nan, x))
    with pytest.raises(slant.InputError, match="epochs=, batch= and rate="):
        slant.fit(x, x, epochs=0)


def test_fit_to_a_frame_or_a_file() -> None:
    frame = pandas.DataFrame({"price": np.arange(40) + 50.0 * (np.arange(40) % 2), "kind": ["a", "b"] * 20})
    frame["size"] = np.arange(40) * 1.001
    frame.to_csv("table.csv", index=False)
    nets = [slant.fit(data, target="price", tol=0.1) for data in (frame, "table.csv")]
    for net in *nets, slant.fit(frame[["kind", "size"]], frame["price"], tol=0.1):
        assert np.abs(net(frame)[:, 0] - frame["price"]).max() <= 0.1


def test_threads(gelu: slant.Network) -> None:
    def job(n: int) -> float:
        return float(slant.compile(lambda x: n * x, on=UNIT, tol=1e-9)(1) + gelu(8))

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(job, range(24))) == pytest.approx(list(range(8, 32)), abs=1e-3)


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_progress_shows_and_no_process_stays(how: signal.Signals, tmp_path: Path) -> None:
    script = f"import slant; {ENDLESS}, progress=lambda now: print(now.text, flush=True))"
    path = {"PYTHONPATH": str(Path(inspect.getfile(slant)).parents[1]), "TMPDIR": str(tmp_path)}
    pipe = subprocess.PIPE
    with subprocess.Popen([sys.executable, "-c", script], env=os.environ | path, stdout=pipe, stderr=pipe) as python:
        assert python.stdout and python.stderr and python.stdout.readline().endswith(b" s\n")
        (program,) = psutil.Process(python.pid).children()
        python.send_signal(how)
        if how == signal.SIGINT:
            assert b"KeyboardInterrupt" in python.stderr.read() and not program.is_running() and not os.listdir()
    for _ in range(500):
        if not program.is_running() or program.status() == psutil.STATUS_ZOMBIE:
            return
        time.sleep(0.01)
    pytest.fail("the program still runs")


def test_a_certificate_is_written_only_of_what_is_proved(tmp_path: Path) -> None:
    net, path = slant.compile("sin(x)", on={"x": (0, 3)}, tol=0.01), tmp_path / "proof.sollya"
    assert slant.verify(net, tol=1e-4, certificate=path).verdict == "refuted" and not path.exists()
    assert slant.verify(net, certificate=path).verdict == "proved"
    assert "target = sin(_x_);\ntolerance = 1 / 100;" in path.read_text()
    with pytest.raises(slant.InputError, match="certificate= needs a formula"):
        slant.verify(net, lambda x: float(x), tol=9, certificate=path)
