"""The names that load lazily are the ones that editors and type checkers are shown."""

import ast
import inspect

import pytest

import derive
import numeric


@pytest.mark.parametrize("package", [derive, numeric])
def test_type_checkers_see_every_public_name(package):
    (block,) = (s for s in ast.parse(inspect.getsource(package)).body if isinstance(s, ast.If))
    shown = {alias.asname: line.module for line in block.body for alias in line.names}
    assert shown == package._HOMES
