"""Verdicts and thresholds as short arguments."""

from __future__ import annotations

from collections import Counter
from typing import Any

import sympy as sp

from exact.display.labels import symbol_label
from exact.display.pages import Page, page
from exact.errors import ExactError
from exact.numbers.bridge import from_sympy, to_number, to_sympy
from exact.numbers.side_conditions import named
from exact.numbers.signs import decimals
from exact.prover.claims import Comparison, Monotone
from exact.prover.kernel.steps import (
    Coefficients,
    Dominance,
    Enclosure,
    Evident,
    Factors,
    Identity,
    Slope,
    Split,
    Taylor,
    Terms,
    all_steps,
)
from exact.prover.roots import Threshold
from exact.prover.search.counterexamples import value_at
from exact.prover.verdict import Verdict

_SIGNS = {"==": "=", "!=": "≠", "<=": "≤", ">=": "≥"}
_REASONS = {
    Identity: "the difference has the normal form 0",
    Factors: "it is taken factor by factor",
    Split: "the region is cut at {count} points",
    Coefficients: "mapped onto positive variables, it has coefficients of one sign",
    Terms: "each coefficient is bounded as a function of one symbol",
    Dominance: "its fastest-growing terms outweigh the rest",
    Taylor: "Taylor bounds keep it from 0 on {count} intervals",
    Enclosure: "ball arithmetic keeps it from 0",
    Slope: "where it is 0 at an end, its derivative takes it the right way",
    Evident: "the signs of terms and factors settle the rest",
}


def _side(written: Any) -> Any:
    """Text is shown as it was written, with any pole that cancels."""
    if isinstance(written, str) or (isinstance(written, sp.Expr) and not written.has(sp.Float)):
        return written
    try:
        return to_sympy(to_number(written))
    except ExactError:  # the verdict gives the reason
        return str(written)


def _claim_row(claim: Any) -> list[Any]:
    if isinstance(claim, Monotone):
        trend = f"never {'falls' if claim.rising else 'rises'} with"
        return [_side(claim.value), trend, claim.symbol]
    if isinstance(claim, Comparison):
        return [_side(claim.left), _SIGNS.get(claim.operator, claim.operator), _side(claim.right)]
    return [str(claim), "", ""]


def _range_text(interval: Any) -> str:
    if isinstance(interval, sp.FiniteSet):
        return f"= {interval.inf}"
    ends = f"{interval.inf}, {interval.sup}".replace("oo", "∞")
    return f"in {'[('[bool(interval.left_open)]}{ends}{'])'[bool(interval.right_open)]}"


def _sides_at(claim: Any, point: dict[sp.Symbol, sp.Expr]) -> list[str]:
    if isinstance(claim, Monotone):
        return ["There the derivative has the other sign."]
    try:
        at = {
            key: from_sympy(value)
            for symbol, value in point.items()
            for key in (symbol, sp.Symbol(str(symbol)))
        }
        left, right = (value_at(to_number(side), at) for side in (claim.left, claim.right))
        values = decimals([left, right, left - right], 6)
    except (ExactError, ValueError):
        return []
    return ["There the sides are {:g} and {:g}, and differ by {:g}.".format(*values)]


@page.register
def _verdict(verdict: Verdict) -> Page:
    ranges = [
        f"{symbol_label(symbol)} {_range_text(interval)}"
        for symbol, interval in verdict.region.items()
    ]
    scope = f" for all {', '.join(ranges[:6])}{', ...' * (len(ranges) > 6)}" if ranges else ""
    blocks: list[Any] = [
        f"{verdict.status.capitalize()}:",
        [_claim_row(claim) for claim in verdict.claims[:6]],
    ]
    blocks += [scope.strip()] * bool(scope)
    if verdict.counterexample:
        blocks += [
            "It fails at",
            [[symbol, "=", value] for symbol, value in verdict.counterexample.items()],
        ]
    if verdict.counterexample is not None and len(verdict.claims) == 1:
        blocks += _sides_at(verdict.claims[0], verdict.counterexample)
    if verdict.certificate:
        used = Counter(type(step) for top in verdict.certificate.steps for step in all_steps(top))
        used[Identity] -= used[Slope]  # each slope starts from an end where the formula is 0
        reasons = [text.format(count=used[kind]) for kind, text in _REASONS.items() if used[kind]]
        reasons = (
            ["the signs of its terms and factors settle it"] if set(+used) == {Evident} else reasons
        )
        blocks += [
            "By a checked certificate, which covers every denominator too:",
            *(f"  - {text}" for text in reasons),
        ]
    return Page(blocks + [f"Reason: {verdict.reason}."] * bool(verdict.reason))


def _place(threshold: Threshold) -> str:
    """As many digits as both ends share."""
    ends = [from_sympy(threshold.low), from_sympy(threshold.high)]
    if ends[0] == ends[1]:
        return f"= {named(ends[0])}"
    for count in range(12, 0, -1):
        low, high = decimals(ends, count)
        if low == high:
            return f"≈ {low:g}"
    return "is from {:g} to {:g}".format(*decimals(ends, 6))


@page.register
def _threshold(threshold: Threshold) -> Page:
    truths = threshold.holds_below, threshold.holds_at, threshold.holds_above
    places = zip(truths, ("below", "there", "above"))
    states = ", ".join(f"{str(truth).lower()} {at}" for truth, at in places if truth is not None)
    return Page([f"{symbol_label(threshold.symbol)} {_place(threshold)}: {states}"])
