"""To SymPy and back, and work entry by entry. No other symbolic module imports SymPy."""
