"""Regression on tables: linear and polynomial fits, their validation, and nonlinear fits."""
