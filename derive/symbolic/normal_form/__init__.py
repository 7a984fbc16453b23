"""Sums of non-commuting products, through which trees are tidied, expanded and compared."""
