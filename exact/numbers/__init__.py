"""Exact numbers: formulas, enclosures, limits, side conditions, and the bridge to sympy."""

from exact.numbers.results import long_numbers  # noqa: F401  (it sets the hook in `expressions`)
