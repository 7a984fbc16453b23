"""Assertions for your own tests: that code computes a formula, or the gradient of one."""

from derive.testing.assertions import assert_equivalent, assert_gradient, assert_implements

__all__ = ["assert_equivalent", "assert_gradient", "assert_implements"]
