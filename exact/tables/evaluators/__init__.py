"""One planner, and the kinds of number that it can work in: bounded floats, balls and formulas."""
