"""Exact numbers: formulas, enclosures, limits, side conditions, and the bridge to sympy."""
