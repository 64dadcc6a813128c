"""The sympy nodes of our own that a user may get: long numbers, and formulas with guards."""
