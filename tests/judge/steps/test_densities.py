"""A step may put in the density of a distribution that the text states, or that fits the call."""

import re

import pytest

import derive

NORMAL = r"(2 \pi \sigma^2)^{-n/2} \exp(-\frac{1}{2 \sigma^2} \sum_{j=1}^n (y_j «-|+» b t_j)^2)"
STATED = [
    (r"$y_i \sim N(b t_i, \sigma^2)$", rf"p(y \mid b, \sigma^2) = {NORMAL}"),
    (
        r"$k \mid q \sim Bin(n, q)$ and $q \sim Beta(a, b)$",
        r"p(k \mid q) p(q) = \binom{n}{k} q^{k + a - 1} (1 - q)^{n - k + b «-|+» 1} / B(a, b)",
    ),
    (r"$W \sim N(0, 1)$", r"f_W(s t) = e^{«-|» s^2 t^2 / 2} / \sqrt{2 \pi}"),
    (r"$T_i \sim Exp(r)$", r"\prod_{i=1}^n f(t_i) = \prod_{i=1}^n r e^{«-|» r t_i}"),
]


def last_step(said, step):
    return derive.check(f"Let {said}. Then $$\\Xi = {step}$$").steps[-1]


@pytest.mark.parametrize("said, template", STATED)
def test_a_stated_density_is_put_in(said, template):
    before, fillings, after = re.split("[«»]", template)
    steps = [last_step(said, before + filling + after) for filling in fillings.split("|")]
    assert [(step.status, step.assumes) for step in steps] == [("ok", ()), ("wrong", ())]


@pytest.mark.parametrize("power, statuses", [("2", ["ok"]), ("3", ["wrong"])])
def test_a_density_that_is_written_out_is_held_to_its_distribution(power, statuses):
    density = rf"\frac{{1}}{{\sigma \sqrt{{2 \pi}}}} e^{{-(w - \mu)^2 / ({power} \sigma^2)}}"
    steps = derive.check(rf"Let $W \sim N(\mu, \sigma^2)$, so that $$f(w) = {density}$$").steps
    assert [step.status for step in steps] == statuses


def test_another_function_of_a_random_name_is_a_definition():
    assert not derive.check(r"Let $W \sim N(\mu, s^2)$ and $$f(w) = (w - \mu)^2$$").steps


def test_a_scale_may_stand_for_a_rate():
    assert last_step(r"$T \sim Exp(s)$", r"c f(t) = c e^{-t / s} / s").status == "ok"


def test_a_density_that_nothing_states_is_named():
    step = last_step("us go on", r"\sum_i \log f(k_i; r) = \sum_i \log (e^{-r} r^{k_i} / k_i!)")
    assert (step.status, step.assumes) == ("ok", ("k has a Poisson distribution",))


def test_only_the_stated_distribution_is_tried():
    assert last_step(r"$K \sim Poisson(r)$", r"c f(k; r) = c r e^{-r k}").status != "ok"


def test_two_densities_are_not_taken_for_one():
    assert last_step("us go on", r"c \log (p(x \mid t) / q(x \mid t)) = 0").status != "ok"
