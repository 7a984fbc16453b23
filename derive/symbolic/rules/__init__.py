"""Named rules that rewrite a formula, and need no derivative."""
