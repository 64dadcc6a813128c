"""Verdicts, thresholds, maps and extremes as short arguments."""

from __future__ import annotations

import json
from collections import Counter
from decimal import Decimal
from typing import Any

import sympy as sp

from exact.display.labels import symbol_label
from exact.display.pages import Page, page
from exact.errors import ExactError
from exact.numbers.bridge import from_sympy, to_number, to_sympy
from exact.numbers.side_conditions import named
from exact.numbers.signs import decimals
from exact.prover.claims import Comparison, Monotone
from exact.prover.extremes import Extreme
from exact.prover.maps import Region
from exact.prover.roots import Threshold
from exact.prover.search.values import value_at
from exact.prover.verdict import Verdict

_SIGNS = {"==": "=", "!=": "≠", "<=": "≤", ">=": "≥"}
_REASONS = {
    "zero": "the difference has the normal form 0",
    "factors": "it is taken factor by factor",
    "split": "the region is cut at {count} points",
    "coefficients": "mapped onto positive variables, it has coefficients of one sign",
    "terms": "each coefficient is bounded on its own",
    "cases": "each case is taken apart",
    "pairs": "each term of the wrong sign is paired with a larger one",
    "exp": "a sum of logs is compared as a product",
    "dominance": "its fastest-growing terms outweigh the rest",
    "taylor": "Taylor bounds keep it from 0 on {count} intervals",
    "ball": "ball arithmetic keeps it from 0",
    "slope": "where it is 0 at an end, its derivative takes it the right way",
    "evident": "the signs of terms and factors settle the rest",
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


def _rules_in(proofs: list[Any]) -> Counter[str]:
    used: Counter[str] = Counter()
    while proofs:
        if isinstance(part := proofs.pop(), list) and part:
            used.update([part[0]] if isinstance(part[0], str) and part[0] in _REASONS else [])
            proofs += part
    return used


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
        used = _rules_in([fact["proof"] for fact in json.loads(verdict.certificate.text)["facts"]])
        used["zero"] -= used["slope"]  # each slope starts from an end where the formula is 0
        reasons = [text.format(count=used[kind]) for kind, text in _REASONS.items() if used[kind]]
        reasons = (
            ["the signs of its terms and factors settle it"]
            if set(+used) == {"evident"}
            else reasons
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


def _per_cent(share: sp.Rational) -> str:
    return f"{int(share * 1000) / 10:g}%"  # rounded down, as it is a lower bound


@page.register
def _region(region: Region) -> Page:
    ranges = ", ".join(f"{symbol_label(s)} {_range_text(own)}" for s, own in region.box.items())
    true, false = _per_cent(region.true_share), _per_cent(region.false_share)
    return Page(
        [f"For {ranges}, the claim holds on at least {true} and fails on at least {false}."]
    )


@page.register
def _extreme(extreme: Extreme) -> Page:
    places = len(str((extreme.high - extreme.low).q)) + 2  # enough to write both ends exactly
    low, high = (Decimal(f"{end * 10**places}e-{places}") for end in (extreme.low, extreme.high))
    ends = [f"{end:f}".rstrip("0").rstrip(".") for end in (low, high)]
    return Page([f"The {extreme.kind} value is from {ends[0]} to {ends[1]}."])
