"""A chunk's result is what it prints, which can earn a mark and never costs one."""

import pytest

KEY = "[[question]]\nid = '1'\nmanual = true\n[[question]]\nid = '2'\n"
FIRST = "## Problem 1\n\n```{r}\np <- 0.7\n```\n\n"


def points(course, code, words="", key="answer = '0.35'"):
    course.assign(KEY + key)
    page = f"{FIRST}## Problem 2\n\n```{{r}}\n{code}\n```\n\n{words}"
    return course.points(course.files({"s.Rmd": page}))["s"][1]


@pytest.mark.parametrize(
    "code",
    [
        "p / 2",
        "k <- 2 # it's two\nk\nhalf <- p /\n  k\nhalf",
        "half = p / 2; cat('The chance, of course, is:', half)",
        "half <- p / 2\nprint(half)",
    ],
)
def test_a_printed_value_earns_the_mark(course, code):
    assert points(course, code) == 1
    assert points(course, code, key="answer = '0.45'") != 1


@pytest.mark.parametrize(
    "code, words",
    [
        ("half <- p / 2\nhalf\n1 - half", ""),
        ("half <- p / 2\nfor (i in 1:3) {\n  half <- half + 1\n}\nhalf", ""),
        ("half <- p / 2\nif (p > 0) half = sqrt(2)\nhalf", ""),
        ("half <- 3\nif (p > 1)\nhalf <- p / 2\nhalf", ""),
        ("half <- p / 2\nhalf[1] <- 3\nhalf", ""),
        ("p / 2", "The chance is 0.65."),
        ("p / 2", "But this is wrong."),
    ],
)
def test_what_changes_it_keeps_the_mark_back(course, code, words):
    assert points(course, code, words) != 1


def test_named_results_are_printed_in_order(course):
    key = "answer = {lower = '0.6', upper = '0.8'}"
    assert points(course, "ends <- c(p - 0.1, p + 0.1)\nends", key=key) == 2
    assert points(course, "c(p + 0.1, p - 0.1)", key=key) is None
