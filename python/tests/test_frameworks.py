"""PyTorch and scikit-learn, both ways."""

import os
import pickle
from typing import Any

import numpy as np
import pytest
import torch
from sklearn.compose import TransformedTargetRegressor
from sklearn.linear_model import Ridge
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, PolynomialFeatures, RobustScaler, StandardScaler
from sklearn.utils.estimator_checks import check_estimator
from torch import Tensor, nn

import slant
from slant.sklearn import SlantRegressor

pytestmark = pytest.mark.filterwarnings("ignore")

SQUARE = {"x": (-1, 1), "y": (-1, 1)}
ROWS = np.random.default_rng(1).uniform(-1, 1, (100, 2))
Y = ROWS[:, 0] * ROWS[:, 1] + 3


def run(module: nn.Module, rows: Any) -> Any:
    return module(torch.tensor(rows, dtype=next(module.parameters()).dtype)).detach().numpy()


@pytest.mark.parametrize(
    "options",
    [{"depth": "any", "tol": 1e-3}]
    + [
        {"activation": activation, "units": 3}
        for activation in ("tanh", "softplus", "gelu", "if(x < 0, -x^2*2^-x, max(sin(pi*x), x/2, 0.1))")
    ],
)
def test_to_torch(options: dict[str, Any]) -> None:
    net = slant.compile("x*y" if "depth" in options else "x*x", on=SQUARE, **options)
    module = pickle.loads(pickle.dumps(net.to_torch()))
    assert run(module, ROWS) == pytest.approx(net(ROWS), abs=1e-9)


def test_pictures_to_torch() -> None:
    pictures = np.random.default_rng(0).uniform(size=(40, 35))
    net = slant.fit(pictures, pictures[:, 0] > 0.5, classify=True, arch="cnn", shape=(5, 7), epochs=2)
    assert run(net.to_torch(), pictures) == pytest.approx(net(pictures), abs=1e-4)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_a_line_of_layers_both_ways(dtype: torch.dtype) -> None:
    torch.manual_seed(0)
    for activation in nn.SiLU(), nn.GELU(), nn.LeakyReLU(0.3), nn.ELU(2), nn.ReLU6(), nn.Softsign(), nn.Softplus(1, 2):
        inner = nn.Sequential(nn.Linear(2, 5, bias=False), nn.BatchNorm1d(5), activation, nn.Dropout())
        module = nn.Sequential(nn.Tanh(), inner, nn.Linear(5, 1)).to(dtype)
        run(module, ROWS)  # moves the statistics
        net, slack = slant.from_torch(module.eval()), 100 * torch.finfo(dtype).eps
        assert net(ROWS) == pytest.approx(run(module, ROWS), abs=slack)
        assert net(ROWS) == pytest.approx(run(net.to_torch(), ROWS), abs=slack)


class Custom(nn.Module):
    def __init__(self, way: str) -> None:
        super().__init__()
        self.way, self.first, self.last = way, nn.Linear(2, 2), nn.Linear(2, 1)

    def forward(self, x: Tensor) -> Any:
        if self.way == "branch" and x.max() > 100:
            return self.last(x)
        if self.way == "batch":
            x = x * len(x)
        if self.way == "far":  # from the rows that a conversion is tried on
            x = nn.functional.leaky_relu(x + 20)
        if self.way == "tangled":
            x = torch.cat([x[:, 1:].sigmoid(), nn.functional.layer_norm(x, [2], eps=0.5).softmax(1)[:, :1]], 1) * x
        return self.last(x + torch.relu(self.first(x)))


def test_other_modules_go_through_onnx() -> None:
    hooked = nn.Sequential(nn.Linear(2, 1))
    hooked.register_forward_hook(lambda module, inputs, output: 2 * output)
    for module in Custom("residual").double(), Custom("tangled"), hooked:
        seen = np.abs(run(module, ROWS)[:, 0] - Y).max()
        report = slant.verify(module, "x*y + 3", on=SQUARE)
        assert report.bound and seen <= report.bound <= 1.5 * seen
        assert run(slant.from_torch(module).to_torch(), ROWS) == pytest.approx(run(module, ROWS), abs=1e-5)


def test_weights_in_a_second_file() -> None:
    module = nn.Sequential(nn.Linear(2, 200), nn.Tanh(), nn.Linear(200, 1)).eval()
    torch.onnx.export(module, (torch.zeros(1, 2),), "net.onnx", dynamo=True, external_data=True, verbose=False)
    net = slant.load("net.onnx")
    os.remove("net.onnx.data")
    assert net(ROWS) == pytest.approx(run(module, ROWS), abs=1e-5)


@pytest.mark.parametrize(
    ("module", "words"),
    [
        (Custom("branch"), "cannot export"),
        (Custom("batch"), "something other"),
        (nn.Sequential(nn.Linear(2, 1), nn.Dropout()), "training mode"),
        (Custom("far").double(), "round the 0.01"),
        (nn.Linear(2, 1).half(), "float32"),
    ],
)
def test_modules_that_are_refused(module: nn.Module, words: str) -> None:
    with pytest.raises(slant.InputError, match=words):
        slant.verify(module, "x", on=SQUARE)


def mlp(activation: str = "relu") -> Any:
    return MLPRegressor(hidden_layer_sizes=(4, 3), activation=activation, max_iter=5, random_state=0)


@pytest.mark.parametrize(
    "estimator",
    [
        mlp("logistic"),
        make_pipeline(StandardScaler(), "passthrough", MinMaxScaler(), mlp("tanh")),
        make_pipeline(RobustScaler(), MaxAbsScaler(), Ridge()),
        make_pipeline(StandardScaler(with_mean=False), SlantRegressor(hidden=3)),
        TransformedTargetRegressor(mlp(), transformer=StandardScaler()),
        TransformedTargetRegressor(mlp("identity"), transformer=MinMaxScaler()),
    ],
)
def test_estimators_both_ways(estimator: Any) -> None:
    regressor = slant.from_sklearn(estimator.fit(ROWS, Y)).to_sklearn()
    assert regressor.predict(ROWS) == pytest.approx(estimator.predict(ROWS), abs=1e-12)


def test_a_linear_model_keeps_its_precision() -> None:
    assert slant.from_sklearn(Ridge().fit(ROWS.astype("f4"), Y.astype("f4"))).report.precision == "float32"


def test_estimators_that_are_refused() -> None:
    for estimator in (
        mlp(),
        MLPClassifier(max_iter=2).fit(ROWS, Y > 3),
        make_pipeline(PolynomialFeatures(), Ridge()).fit(ROWS, Y),
        make_pipeline(MinMaxScaler(clip=True), Ridge()).fit(ROWS, Y),
        TransformedTargetRegressor(Ridge(), func=np.log, inverse_func=np.exp).fit(ROWS, Y),
    ):
        with pytest.raises(slant.InputError):
            slant.verify(estimator, "x", on=SQUARE)


def test_estimator_checks() -> None:
    check_estimator(SlantRegressor())
