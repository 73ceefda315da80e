"""`slant.fit` as a scikit-learn estimator."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from ._fit import fit_arrays
from ._network import Network
from ._program import Floats

__all__ = ["SlantRegressor"]


class SlantRegressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """A network fitted by Slant. By default it chooses its own size, optimiser and regularisation.

    The parameters are the flags of `slant fit`, where None leaves the choice to Slant; `random_state` is the seed.
    With `tol`, the network is the smallest found whose error at every row is proven to be within it.

    Attributes:
        network_: the fitted `slant.Network`, with its `report`.
    """

    network_: Network

    def __init__(
        self,
        *,
        hidden: int | Sequence[int] | None = None,
        activation: str | None = None,
        tol: float | None = None,
        pieces: int | str | None = None,
        monotone: str | None = None,
        optimizer: str | None = None,
        epochs: int | None = None,
        batch: int | None = None,
        rate: float | None = None,
        validation: float | None = None,
        precision: str | None = None,
        threads: int | None = None,
        timeout: float | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.hidden, self.activation, self.tol, self.pieces, self.monotone = hidden, activation, tol, pieces, monotone
        self.optimizer, self.epochs, self.batch, self.rate, self.validation = optimizer, epochs, batch, rate, validation
        self.precision, self.threads, self.timeout, self.random_state = precision, threads, timeout, random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> "SlantRegressor":
        """Fit to rows of inputs, and a target or a row of targets for each."""
        rows, targets = validate_data(self, X, y, multi_output=True, y_numeric=True, ensure_min_samples=2)
        options = self.get_params()
        seed = options.pop("random_state")
        options["seed"] = seed if isinstance(seed, int | np.integer) else check_random_state(seed).randint(2**31 - 1)
        names = list(getattr(self, "feature_names_in_", ()))
        self.network_ = fit_arrays(rows, targets.astype(float), names, options, False)
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """Return a value for each row or, for several targets, a row of them."""
        check_is_fitted(self, "network_")
        values = self.network_(validate_data(self, X, reset=False))
        return values[:, 0] if values.shape[1] == 1 else values

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags
