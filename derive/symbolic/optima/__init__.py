"""From an objective to its optimum: reformulate, set ∇ = 0, solve, and classify."""
