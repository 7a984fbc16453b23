"""Numerical methods that know nothing of notation."""
