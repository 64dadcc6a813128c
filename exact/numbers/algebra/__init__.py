"""Other forms of one formula: rewritten, as a quotient of polynomials, and tidied."""
