"""A ridge regression class whose intercept is not penalised, tested against its mathematics.

Run it with `pytest examples/test_ridge.py`. Change a sign or drop a factor, and run it again.
"""

import numpy as np

from derive.testing import assert_equivalent, assert_gradient, assert_implements


class Ridge:
    def __init__(self, strength=1.0):
        self.strength = strength

    def fit(self, features, targets):
        centre = features.mean(axis=0)
        centred = features - centre
        penalty = self.strength * np.eye(features.shape[1])
        self.weights = np.linalg.solve(centred.T @ centred + penalty, centred.T @ targets)
        self.intercept = targets.mean() - centre @ self.weights
        return self

    def predict(self, features):
        return features @ self.weights + self.intercept

    def gradient(self, features, targets, weights, intercept):
        residuals = features @ weights + intercept - targets
        return 2 * (features.T @ residuals + self.strength * weights), 2 * residuals.sum()


OBJECTIVE = r"\|Xw + b \mathbf{1} - y\|^2 + \lambda \|w\|^2"
GIVEN = [
    "X: n x d",
    "y: n",
    "w: d",
    "b: scalar",
    "Z: m x d",
    r"\lambda: scalar positive",
    r"C = I - \frac{1}{n} \mathbf{1}_n \mathbf{1}_n^T",
    r"\hat w = (X^T C X + \lambda I)^{-1} X^T C y",
    r"\hat b = \bar y - \bar x^T \hat w",
]


def test_the_closed_form_makes_the_gradient_vanish():
    residuals = r"(X \hat w + \hat b \mathbf{1} - y)"
    assert_equivalent(rf"X^T {residuals} + \lambda \hat w", "0", given=GIVEN)
    assert_equivalent(rf"\mathbf{{1}}^T {residuals}", "0", given=GIVEN)


def test_fit_finds_the_closed_form():
    def fit(X, y, lam):
        model = Ridge(lam).fit(X, y)
        return model.weights, model.intercept

    assert_implements(fit, (r"\hat w", r"\hat b"), given=GIVEN)


def test_predictions_on_new_rows():
    def predict(X, y, Z, lam):
        return Ridge(lam).fit(X, y).predict(Z)

    assert_implements(predict, r"Z \hat w + \hat b \mathbf{1}", given=GIVEN)


def test_the_gradient_is_that_of_the_objective():
    assert_gradient(
        Ridge(strength=0.5).gradient,
        OBJECTIVE,
        wrt=("w", "b"),
        given=GIVEN,
        args={"features": "X", "targets": "y", "weights": "w", "intercept": "b"},
        values={"lambda": 0.5},
    )
