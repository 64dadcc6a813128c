"""Non-negative solutions of linear equations. sympy's `linprog` fails on some that have one."""

from __future__ import annotations

from flint import fmpq


def nonnegative_solution(matrix: list[list[int]], values: list[fmpq]) -> list[fmpq] | None:
    """Some x ≥ 0 with matrix · x = values, for values ≥ 0: the simplex method's first phase."""
    width = len(matrix[0])
    rows = [[*map(fmpq, row), value] for row, value in zip(matrix, values)]
    basis = [width + position for position in range(len(rows))]  # artificial variables at first
    while True:
        unsettled = [row for row, variable in zip(rows, basis) if variable >= width]
        gains = [sum(column, fmpq(0)) for column in zip(*unsettled)]
        if not gains or gains[-1] == 0:
            solution = {variable: row[-1] for variable, row in zip(basis, rows)}
            return [solution.get(column, fmpq(0)) for column in range(width)]
        # Bland's rule, the lowest index on both sides, cannot cycle.
        column = next((at for at in range(width) if gains[at] > 0), None)
        if column is None:
            return None
        ratios = [
            (row[-1] / row[column], basis[at], at) for at, row in enumerate(rows) if row[column] > 0
        ]
        leaving = min(ratios)[2]
        pivot = [entry / rows[leaving][column] for entry in rows[leaving]]
        rows = [[a - row[column] * b for a, b in zip(row, pivot)] for row in rows]
        rows[leaving], basis[leaving] = pivot, column
