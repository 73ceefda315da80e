"""Fitted scikit-learn regressors as networks. Types must match exactly, since a subclass may predict otherwise."""

import warnings
from typing import Any

import numpy as np
from sklearn import linear_model
from sklearn.compose import TransformedTargetRegressor
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, RobustScaler, StandardScaler
from sklearn.utils.validation import check_is_fitted

from . import _layers
from ._errors import InputError
from ._network import Network
from .sklearn import SlantRegressor

_LINEAR_NAMES = "LinearRegression Ridge RidgeCV Lasso LassoCV ElasticNet ElasticNetCV BayesianRidge HuberRegressor"
_LINEAR = [getattr(linear_model, name) for name in _LINEAR_NAMES.split()]


def convert(estimator: Any) -> Network:
    try:
        check_is_fitted(estimator)
    except NotFittedError:
        raise InputError(f"the {type(estimator).__name__} has not been fitted") from None
    if type(estimator) is SlantRegressor:
        return estimator.network_
    inputs = _first(estimator).n_features_in_
    line, precisions = _layers.Line(inputs), set[str]()
    _add(line, estimator, precisions)
    if len(precisions) != 1:
        raise InputError("the estimator must end in one regressor")
    precision, names = precisions.pop(), getattr(estimator, "feature_names_in_", None)
    if precision == "float32" and type(estimator) not in (MLPRegressor, *_LINEAR):
        raise InputError("the estimator mixes float32 with float64: fit it to float64 data")
    rows = np.random.default_rng(0).normal(size=(32, inputs)).astype(precision)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of columns without names
        values = estimator.predict(rows).reshape(len(rows), -1)
    return _layers.checked(line.network(precision, None if names is None else list(names)), rows, values, "estimator")


def _first(estimator: Any) -> Any:
    if type(estimator) is Pipeline:
        return _first(next(step for _, step in estimator.steps if step not in (None, "passthrough")))
    if not hasattr(estimator, "n_features_in_"):
        raise InputError(f"a {type(estimator).__name__} is no network")
    return estimator


def _add(line: _layers.Line, step: Any, precisions: set[str]) -> None:
    kind = type(step)
    if kind is Pipeline:
        for _, part in step.steps:
            if part not in (None, "passthrough"):
                _add(line, part, precisions)
    elif kind in (GridSearchCV, RandomizedSearchCV):
        _add(line, step.best_estimator_, precisions)
    elif kind is TransformedTargetRegressor:
        _add(line, step.regressor_, precisions)
        if step.transformer is not None or step.inverse_func is not None:
            _scale(line, step.transformer_, inverse=True)
    elif kind is MLPRegressor:
        precisions.add(str(step.coefs_[0].dtype))
        activations = [step.activation] * (len(step.coefs_) - 1) + [step.out_activation_]
        for weights, bias, activation in zip(step.coefs_, step.intercepts_, activations, strict=True):
            line.dense(weights.T, bias)
            line.activate("sigmoid" if activation == "logistic" else activation)
    elif kind in _LINEAR:
        precisions.add(str(step.coef_.dtype))
        line.dense(step.coef_, step.intercept_)
    elif kind is SlantRegressor:
        precisions.add(step.network_.report.precision)
        line.extend(step.network_._json()["layers"])
    else:
        _scale(line, step, inverse=False)


def _scale(line: _layers.Line, scaler: Any, *, inverse: bool) -> None:
    kind = type(scaler)
    if kind is StandardScaler:
        shift, scale = scaler.mean_ if scaler.with_mean else 0, scaler.scale_ if scaler.with_std else 1
    elif kind is RobustScaler:
        shift, scale = scaler.center_ if scaler.with_centering else 0, scaler.scale_ if scaler.with_scaling else 1
    elif kind is MaxAbsScaler and not getattr(scaler, "clip", False):
        shift, scale = 0, scaler.scale_
    elif kind is MinMaxScaler and not scaler.clip:
        shift, scale, inverse = scaler.min_, scaler.scale_, not inverse  # it multiplies where the others divide
    else:
        raise InputError(
            f"the estimator has a {kind.__name__}, and only an MLPRegressor, a linear model, a SlantRegressor "
            "and scalers that do not clip are read as networks"
        )
    if inverse:
        line.each("scale", scale, shift)
    else:
        line.each("scale", 1, np.negative(shift))
        line.each("divide", scale, 0)
