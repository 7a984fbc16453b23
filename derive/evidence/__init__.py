"""Values of a tree, and what they show about identities, equations and optima."""
