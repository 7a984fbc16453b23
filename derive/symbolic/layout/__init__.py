"""What every layout of a derivation shares, and the Markdown that a notebook draws."""
