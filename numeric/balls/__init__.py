"""Ball arithmetic: numbers that carry a bound on their own rounding error."""
