"""Solving an equation for one unknown."""
