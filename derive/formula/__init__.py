"""The formula tree, the table of functions, shapes and givens."""
