"""To SymPy and back, and work entry by entry. Only these modules import SymPy."""
