"""What a certificate claims, in words. It prints the very facts that the kernel read."""

from __future__ import annotations

import itertools
import json
from collections import Counter

from exact.prover.kernel import terms as t
from exact.prover.kernel.checker import Fact
from exact.prover.kernel.terms import Span, Term

_TRUTHS = {"true": "true", "false": "false", "untrue": "false or undefined"}


def _name(name: str) -> str:
    is_plain = (
        name.isidentifier() and name.isascii() and name not in ("pi", "oo", "if", "else", "given")
    )
    return name if is_plain else json.dumps(name, ensure_ascii=not name.isprintable())


def _written(term: Term, texts: dict[Term, str]) -> str:
    args = [texts[arg] for arg in term.args]
    if term.op == "number":
        return str(term.value) if t.is_whole(term) and term.value >= 0 else f"({term.value})"
    if term.op in ("symbol", "pi"):
        return "pi" if term.op == "pi" else _name(term.value)
    if term.op == "if":
        return f"({args[2]} if {args[0]} {term.value} {args[1]} else {args[3]})"
    if term.op == "given":
        return f"({args[0]} given {', '.join(f'{guard} > 0' for guard in args[1:])})"
    joint = {"add": " + ", "mul": "*", "power": "**"}.get(term.op)
    return f"({joint.join(args)})" if joint else f"{term.op}({', '.join(args)})"


def range_text(name: str, spans: list[Span]) -> str:
    low, high = spans[0]
    if low is not None and low == high:
        return f"{_name(name)} = {low}"
    start = "(-oo" if low is None else f"[{low}" if (low, low) in spans else f"({low}"
    end = "oo)" if high is None else f"{high}]" if (high, high) in spans else f"{high})"
    return f"{_name(name)} in {start}, {end}"


def stated(facts: list[Fact]) -> list[str]:
    """The facts in words. A long or shared part is written once, as #1, #2 and so on."""
    claims = list(dict.fromkeys(fact.claim for fact in facts))
    roots = [side for claim in claims for left, _, right in claim for side in (left, right)]
    parts = t.inside_out(*roots)
    uses, texts = Counter(arg for part in parts for arg in part.args), dict[Term, str]()
    named: list[str] = []
    for part in parts:
        texts[part] = text = _written(part, texts)
        if len(text) > (30 if uses[part] > 1 else 80):
            texts[part] = f"#{len(named) + 1}"
            named.append(f"  {texts[part]} = {text}")
    lines = []
    for claim, group in itertools.groupby(facts, lambda fact: fact.claim):
        lines += ["The claim", *[f"  {texts[a]} {relation} {texts[b]}" for a, relation, b in claim]]
        for fact in group:
            scope = ", ".join(range_text(name, spans) for name, spans in fact.region.items())
            is_point = all(a is not None and a == b for (a, b), *_ in fact.region.values())
            word = "at" if is_point else "for all"
            lines.append(f"is {_TRUTHS[fact.truth]}" + f" {word} {scope}" * bool(scope))
    return lines + ["where"] * bool(named) + named
