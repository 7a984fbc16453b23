import json

import numpy as np
import pytest
from scipy.optimize import curve_fit

import derive

X = np.linspace(0, 10, 41)
NOISE = np.random.default_rng(0).normal(0, 0.01, 41)


@pytest.mark.parametrize(
    "model, function, truth",
    [
        ("a * x^b", lambda x, a, b: a * x**b, [2, 0.7]),
        ("b1*(1 - exp(-b2*x))", lambda x, a, b: a * (1 - np.exp(-b * x)), [240, 0.05]),
        ("Vmax*x/(Km + x)", lambda x, v, k: v * x / (k + x), [12, 3]),
        (
            r"y = \frac{K}{1 + e^{-r (x - m)}}",
            lambda x, k, r, m: k / (1 + np.exp(r * (m - x))),
            [90, 1.2, 5],
        ),
        ("c + a*np.exp(-x/tau)", lambda x, c, a, tau: c + a * np.exp(-x / tau), [20, 60, 4]),
        ("top*x^h/(K^h + x^h)", lambda x, t, h, k: t * x**h / (k**h + x**h), [5, 0.8, 2]),
    ],
)
def test_a_model_is_fitted_as_scipy_fits_it_from_the_truth(model, function, truth):
    y = function(X, *truth) + NOISE
    expected, covariance = curve_fit(function, X, y, truth)
    found = derive.fit_model(model, {"x": X, "y": y}, "y")
    assert found.converged
    assert found.coefficients == pytest.approx(expected, 1e-5)
    assert found.standard_errors == pytest.approx(np.sqrt(np.diag(covariance)), 1e-3)


def test_a_start_chooses_among_minima_and_columns_are_found_in_any_spelling():
    data = {"Body mass": X, "y": 9 * X}
    for start in (-1, 1):
        found = derive.fit_model("alpha^2 * body_mass", data, "y", start={"alpha": start})
        assert found.converged
        assert found.coefficients == pytest.approx([3 * start], 1e-12)


def test_the_variance_comes_from_rows_that_were_not_fitted():
    y = 2 * X + NOISE
    found = derive.fit_model("a*x", {"x": X, "y": y}, "y", test_fraction=0.25)
    training, test, _ = found.validation.split
    slope = X[training] @ y[training] / (X[training] @ X[training])
    assert found.validation.variance == pytest.approx(np.mean((slope * X - y)[test] ** 2))


@pytest.mark.parametrize(
    ("model", "power"),
    [("b1*x**b2", 1.5), ("b_1*x^b_2", 1.5), ("k1*x^-k2", -1.5), ("top*x^hill", 1.5)],
)
def test_a_whole_word_is_the_exponent(model, power):
    x = np.arange(1.0, 9)
    found = derive.fit_model(model, {"x": x, "y": 3 * x**1.5}, "y")
    assert found.coefficients == pytest.approx([3, power])


TABLE = "x,y\n" + "".join(f"{x},{x * x}\n" for x in range(1, 9))


@pytest.mark.parametrize("model", ["a*b*x", "V*x/(exp(k) + x)"])
def test_it_says_when_it_has_not_converged(model, save, command):
    done = command("fit", save(TABLE), "--target", "y", "--model", model, "--format", "json")
    report = json.loads(done.output)
    assert (done.exit_code, report["converged"], report["standard_errors"]) == (1, False, None)


@pytest.mark.parametrize(
    "options, words",
    [
        (["a + b"], "uses no column"),
        (["2*x"], "no parameter to fit"),
        (["a*y + x"], "uses the target"),
        (["a*(x"], "in the model"),
        (["log(-x - a^2)"], "undefined for this data"),
        (["a*x", "--start", "b=1"], "no parameter b"),
        (["a*x", "--start", "a"], "NAME=NUMBER"),
        (["a*x", "--degree", "2"], "does not go with --model"),
    ],
)
def test_a_bad_model_gets_a_clear_message(options, words, save, command):
    done = command("fit", save(TABLE), "--target", "y", "--model", *options)
    assert done.exit_code == 2
    assert words in " ".join(done.output.split())


def test_a_tower_of_powers_is_refused():
    with pytest.raises(derive.InputError, match="too large to work out"):
        derive.fit_model("9^9^9^9 * a * x", {"x": X, "y": X + NOISE}, "y")
