"""Input that is long, wide or large. The long cases would run for minutes in quadratic time."""

import zipfile

import pytest

import derive
import numeric
from derive.grading.assignments.file import read_assignment
from numeric.errors import DataError


@pytest.mark.parametrize("gap", [" ", "\n"])
def test_a_given_with_a_long_gap_is_read(gap):
    assert derive.verify("H", "2x", ["x: n", f"H ={gap * 19_000}2x"]).status == "correct"


def test_a_given_past_the_limit_is_refused():
    with pytest.raises(derive.InputError, match="20,000 characters"):
        derive.verify("x", "x", ["x: n" + " " * 20_000])


def test_a_long_tower_is_refused():
    assert "nested too deeply" in derive.verify("x^" * 9_900 + "x", "x").message


@pytest.mark.parametrize(
    "damage",
    [r"\[" * 10_000, r"\begin{align}" * 10_000, r"\def\a{\a\a}" + r"$\a = 1$ " * 300],
    ids=["brackets", "environments", "recursion"],
)
def test_much_damage_spares_the_formula_after_it(damage):
    report = derive.check(damage + "\n\n$$(a + b)^2 = a^2 + 2ab + b^2$$", markup="tex")
    assert report.steps[-1].status == "ok"


def test_a_notebook_with_an_endless_number_is_broken():
    with pytest.raises(derive.InputError, match="broken notebook"):
        derive.check('{"cells": ' + "1" * 5000 + "}", markup="ipynb")


@pytest.mark.parametrize("read", [derive.show, read_assignment])
@pytest.mark.parametrize("value", ["1" * 5000, "[" * 50_000], ids=["digits", "brackets"])
def test_an_endless_toml_value_is_refused(tmp_path, read, value):
    (tmp_path / "a.toml").write_text(f"title = {value}")
    with pytest.raises(derive.InputError, match="TOML"):
        read(tmp_path / "a.toml")


def test_a_topic_may_hold_no_terminal_escape(tmp_path):
    (tmp_path / "a.toml").write_text('title = "\\u009b2J"\npart = []')
    with pytest.raises(derive.InputError, match="control character"):
        derive.show(tmp_path / "a.toml")


def test_a_path_is_not_a_document(tmp_path):
    with pytest.raises(derive.InputError, match="pass its contents"):
        derive.check(tmp_path)


def test_a_wide_table_is_refused_for_its_terms(tmp_path):
    header = ",".join(f"x{at}" for at in range(20_000))
    (tmp_path / "wide.csv").write_text(f"{header},y\n" + "1," * 20_000 + "2\n")
    with pytest.raises(DataError, match="20,001 terms"):
        numeric.fit(tmp_path / "wide.csv", "y")


@pytest.mark.parametrize("version", [20, 99])
def test_a_damaged_workbook_is_refused(tmp_path, version):
    sheet = zipfile.ZipInfo("xl/worksheets/sheet1.xml")
    sheet.extract_version = version
    with zipfile.ZipFile(tmp_path / "book.xlsx", "w") as book:
        book.writestr(sheet, '<worksheet><dimension ref="A1:XFD1048576"/></worksheet>')
    with pytest.raises(DataError, match="cannot be opened"):
        numeric.fit(tmp_path / "book.xlsx", "y")


def test_a_cross_check_refuses_numbers_whose_squares_overflow():
    with pytest.raises(DataError, match="Rescale"):
        derive.crosscheck(data={"x": [1e300, 2e300, 3, 4], "y": [2, 3, 5, 1]}, target="y")


def test_a_jump_is_not_taken_for_a_fault_in_the_rules():
    gradient = derive.gradient(r"x \lceil x \rceil", wrt="x", given="x: scalar")
    assert derive.verify(gradient.answer, r"\lceil x \rceil", "x: scalar")


def test_a_high_odd_root_of_a_negative_number_is_real():
    minimum = derive.minimize("x^{1002} + x", wrt="x", given="x: scalar")
    assert float(minimum.result) == pytest.approx(-(1002 ** (-1 / 1001)))


def test_a_name_that_is_only_an_underscore_is_unreadable():
    verdict = derive.verify("X @ _", "X w", ["X: n x d", "w: d"])
    assert verdict.status == "unreadable"


def test_a_bound_that_holds_an_optimum_over_its_own_name_is_refused():
    with pytest.raises(derive.InputError, match="too much work"):
        derive.verify("t + t", "3 t", given=["t: scalar", "max_t (1 - t^2) < 2 t + 5"])
