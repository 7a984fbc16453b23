"""What a name or a mark means is settled for a passage or a document, and not for each step."""

import pytest

import derive

FIRST = r"$$v^T K v = v^T (A + B) v = v^T A v + v^T B v$$"
SECOND = r"$$v^T K v = v^T (A - B) v = v^T A v - v^T B v$$"


def flags(text, markup="md"):
    return [step for step in derive.check(text, markup=markup).steps if step.status == "wrong"]


@pytest.mark.parametrize(
    "opening, markup",
    [("(b) ", "md"), ("2. ", "md"), ("**Exercise 4** ", "md"), (r"\item ", "tex")],
)
def test_the_next_item_may_give_a_left_side_another_value(opening, markup):
    assert flags(f"{FIRST}\n\n{opening}So {SECOND}", markup) == []


def test_within_an_item_it_keeps_its_value():
    assert flags(f"{FIRST}\n\nSo {SECOND}")


def test_a_name_with_one_value_keeps_it_through_the_items():
    text = "Let $$J(w) = (w - t)^2$$\n\n(a) Then $$\\frac{dJ(w)}{dw} = 2 (w + t)$$"
    assert [step.mistake for step in flags(text)] == ["sign"]


def test_a_distribution_lapses_with_its_item():
    law, claim = r"1. Let $Z \sim Binomial(8, 0.5)$.", "Now $$Var(Z) = 8 / 4 + 1 = 3$$"
    assert flags(f"{law} {claim}")
    assert not flags(f"{law}\n2. {claim}")


def test_a_formula_that_opens_with_a_sign_does_not_carry_on_a_result():
    assert not flags("The entries are `a[1]` $= 4$, `a[2]` $= 7$ and `a[3]` $= 1$.")
    assert flags("$$s = 2 + 2$$ which is $$= 5$$")


def test_a_prime_makes_a_name_where_a_t_transposes():
    step = r"$$g = \langle u, v' - v \rangle = u^T v' %s u^T v$$"
    assert [derive.check(step % sign).steps[0].status for sign in "-+"] == ["ok", "wrong"]


def test_a_prime_still_transposes_beside_a_t():
    text = r"$$s = (X'X)^T = X'X$$"
    assert [step.status for step in derive.check(text).steps] == ["ok"]


@pytest.mark.parametrize("step", [r"$$q = c h(s') = c h(s)$$", r"$$q = e^{s'} = e^s$$"])
def test_a_prime_on_a_number_does_not_go_for_nothing(step):
    assert [step.status for step in derive.check(step).steps] == ["unchecked"]


def test_a_prime_on_a_bracket_may_be_a_derivative():
    assert [step.status for step in derive.check(r"$$q = (t^2 e^t)' = (2t + t^2) e^t$$").steps] == [
        "ok"
    ]


def test_an_undefined_b_before_a_letter_is_a_font():
    text = r"$$\b r = \b{A^T} (\b u - \b v) = \b{A^T u} %s \b A^T \b v$$"
    assert [derive.check(text % sign).steps[0].status for sign in "-+"] == ["ok", "wrong"]


def test_a_bound_on_a_function_that_nothing_defines_is_not_passed():
    text = r"$$R(n, k) \le 2^n + k \le 2^n + 2k$$"
    assert derive.check(text).steps[0].status == "unchecked"


def test_a_line_that_only_transposes_the_one_before_states_a_property():
    assert not flags(r"$$A G = (A G)^T = G^T A^T$$")


def test_a_chain_may_go_on_from_either_side_of_its_premise():
    assert not flags(r"Let $$M = a + b$$ Then $$M^2 = M = (a + b)^2$$")
