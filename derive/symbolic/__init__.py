"""Named rules, derivatives, solving and proofs; the bridge to SymPy."""
