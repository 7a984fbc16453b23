import numpy as np
import pytest

from numeric import SingularError
from numeric.crosschecks import METHODS, Referee, digits_of


def problem(degree):
    rng = np.random.default_rng(0)
    x = rng.uniform(1, 2, 30)
    return np.vander(x, degree + 1), np.sin(x) + rng.normal(0, 0.01, 30)


def test_the_referee_is_exact(exact_fit):
    assert Referee(*problem(6)).solution.tolist() == exact_fit(*problem(6)).tolist()


@pytest.mark.parametrize("seed", range(40))
def test_no_sound_route_fails_whatever_the_data(seed):
    rng = np.random.default_rng(seed)
    columns = rng.integers(1, 8)
    rows = columns + rng.integers(1, 200)
    mixing = np.linalg.qr(rng.normal(size=(columns, columns)))[0]
    X = rng.normal(size=(rows, columns)) * 10 ** rng.uniform(-seed / 4, 0, columns) @ mixing
    X *= 10 ** rng.uniform(-3, 3, columns) if seed % 2 else 1
    y = X @ rng.normal(size=columns) + rng.normal(size=rows) * 10 ** rng.uniform(-12, 3)
    referee = Referee(X, y)
    found = [*referee.routes(), *referee.optimality(referee.solution), *referee.eigen_properties()]
    assert [each for each in found if each.status == "failed"] == []


def test_a_predicted_loss_of_digits_is_reported_as_such():
    routes = {route.name: route for route in Referee(*problem(4)).routes()}
    assert routes["numpy.linalg.solve"].status == "expected"
    assert "κ² predicts" in routes["numpy.linalg.solve"].detail
    assert routes["QR"].digits > routes["numpy.linalg.solve"].digits + 2


@pytest.mark.parametrize("method", METHODS, ids=lambda method: method.name)
def test_a_route_that_is_slightly_wrong_fails(method):
    X, y = problem(2)
    assert Referee(X, y).judge(method, method.solve(X, y) * (1 + 1e-6)).status == "failed"


def test_wrong_weights_fail_every_check_of_the_optimum():
    referee = Referee(*problem(3))
    wrong = referee.solution * (1 + 1e-9)
    found = [referee.judge_kernel("ours", wrong), *referee.optimality(wrong)]
    assert [each.status for each in found] == ["failed"] * 3


def test_collinear_columns_are_named():
    with pytest.raises(SingularError, match="a and c are collinear"):
        Referee(np.array([[1.0, 0, 2], [2, 1, 4], [3, 5, 6]]), np.ones(3), ["a", "b", "c"])


@pytest.mark.parametrize(
    "found, exact, digits",
    [([1, 2], [1, 2], 16), ([1, 2.002], [1, 2], 3), ([1e-9, 10], [0, 10], 10), ([np.nan], [1], 0)],
)
def test_digits_are_those_of_the_worst_entry(found, exact, digits):
    assert digits_of(found, exact) == pytest.approx(digits)
