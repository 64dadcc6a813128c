"""The commands that prove: the papers' claims, a user's claim, and a saved certificate."""

from __future__ import annotations

import re
from argparse import Namespace
from importlib import import_module
from typing import Any

import sympy as sp

from exact.cli.reports import Report, number_data
from exact.display.pages import Page
from exact.errors import ParseError, quoted
from exact.numbers.bridge import is_infinity, result, to_number
from exact.prover import proving
from exact.prover.certificates import Certificate
from exact.text import cleaned

_SIGNS = {"=": "==", "≠": "!=", "≤": "<=", "≥": ">="}


def prove(options: Namespace) -> Report:
    findings = import_module("exact.proofs.reporting").run_scripts(options.name)
    rows = [
        [found.script, "ok" if found.is_as_expected else "FAILED", found.status, found.claim]
        for found in findings
    ]
    failures = sum(not found.is_as_expected for found in findings)
    summary = f"\n{len(findings) - failures} of {len(findings)} verdicts are as expected"

    def data() -> list[dict[str, Any]]:
        return [
            {
                "script": f.script,
                "claim": f.claim,
                "status": f.status,
                "expected": f.expected,
                "seconds": f.seconds,
            }
            for f in findings
        ]

    return Report(
        [Page([[["script", "check", "verdict", "claim"], *rows]]), summary],
        data,
        status=int(failures > 0),
    )


def _comparisons(text: str) -> list[tuple[str, str, str]]:
    """`0 < p < 1` is two claims."""
    parts = [part.strip() for part in re.split(r"([<>=!]=|[<>=≠≤≥])", text)]
    if len(parts) < 3:
        raise ParseError(f"{quoted(text)} compares nothing", "write a claim such as 'p * p <= p'")
    signs = [_SIGNS.get(sign, sign) for sign in parts[1::2]]
    return list(zip(parts[::2], signs, parts[2::2]))


def _bounds(text: str) -> tuple[str, Any]:
    """A range written as `0 < p <= 1` or `x > 0`."""
    names, allowed = set(), sp.S.Reals
    for left, sign, right in _comparisons(text):
        is_first = left.isidentifier() and not is_infinity(left)
        names.add(left if is_first else right)
        end, is_open = _end(right if is_first else left, text), "=" not in sign
        if sign[0] not in "<>" or len(names) > 1:
            raise _unreadable(text)
        is_below = (sign[0] == "<") == is_first
        allowed &= (
            sp.Interval(-sp.oo, end, True, is_open)
            if is_below
            else sp.Interval(end, sp.oo, is_open)
        )
    return names.pop(), allowed


def _unreadable(text: str) -> ParseError:
    hint = "write '0 < p <= 1', 'p in (0, 1)', 'p in [0, 1]' with its ends, or 'p = 1/2'"
    return ParseError(f"cannot read the range {quoted(text)}", hint)


def _range(text: str) -> tuple[str, Any]:
    if re.search("[<>≤≥]", text):
        return _bounds(text)
    found = re.fullmatch(
        r"\s*(\w+)\s*(?:=|in\b|∈)\s*(?:([(\[])(.*)([)\]])|(.+?))\s*", cleaned(text)
    )
    ends = (
        re.split(r";|, " if re.search(r";|, ", found[3]) else ",", found[3])
        if found and found[2]
        else []
    )
    if not found or (found[2] and len(ends) != 2):
        raise _unreadable(text)
    if not found[2]:
        return found[1], found[5]
    low, high = (_end(end.strip(), text) for end in ends)
    return found[1], sp.Interval(low, high, found[2] == "(", found[4] == ")")


def _end(text: str, whole: str) -> sp.Expr:
    if is_infinity(text.lstrip("-")):
        return -sp.oo if text.startswith("-") else sp.oo
    if (end := result(to_number(text))).free_symbols:
        raise ParseError(f"the range {quoted(whole)} has a symbol", "give numbers for its ends")
    return end


def claim(options: Namespace) -> Report:
    claims = [one for text in options.claim for one in _comparisons(text)]
    where: dict[str, Any] = {}
    for name, own in map(_range, options.where):
        if name in where:
            raise ParseError(f"{name} has two ranges", f"give one, such as '0 < {name} < 1'")
        where[name] = own
    for name in {*re.findall(r"\w+", " ".join(options.claim))} & ({"e", "pi"} - where.keys()):
        hint = f"write exp(x) for e^x, and digits for π; or give the variable {name} a range"
        raise ParseError(f"{name} would be a variable here, not the constant", hint)
    verdict = proving.prove(claims, where, seconds=options.seconds)
    if options.save and verdict.certificate:
        verdict.certificate.save(options.save)
    point = {
        str(name): number_data(value) for name, value in (verdict.counterexample or {}).items()
    }
    data = {"status": verdict.status, "reason": verdict.reason, "counterexample": point or None}
    return Report([verdict], lambda: data, status=int(not verdict))


def check(options: Namespace) -> Report:
    lines = Certificate.load(options.file).statement(options.seconds).split("\n")
    return Report(["Proved:", *lines], lambda: {"status": "proved", "statement": lines})
