"""Reading a certificate and checking it. docs/proving.md has the format."""

import itertools
import json
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from exact.prover.kernel import terms as t
from exact.prover.kernel.enclosures import ball_signs, balls
from exact.prover.kernel.rules import rational, signs
from exact.prover.kernel.terms import RELATIONS, Box, Goal, Span, Term, require

FORMAT, VERSION = "exact certificate", 1
MOST_BYTES, MOST_TERMS = 50_000_000, 300_000
Claim = tuple[tuple[Term, str, Term], ...]  # relations that must all hold
Region = dict[str, list[Span]]  # for each symbol, an open interval or a point; then closed ends
_TRENDS = {"never falls with": ">=", "never rises with": "<="}
_ARITY = {"pi": 0, "exp": 1, "log": 1, "sin": 1, "cos": 1, "power": 2, "max": 2, "min": 2}
_VARIADIC = ("add", "mul", "given")
_TRUTHS = ("true", "false", "untrue")  # the last is false or undefined


class Fact(NamedTuple):
    claim: Claim
    truth: str
    region: Region
    proof: Any


def _entry(table: Sequence[Any], index: object) -> Any:
    require(type(index) is int and 0 <= index < len(table), "an index points at nothing")
    return table[index]  # type: ignore[call-overload]


def _term(row: Any, earlier: list[Term]) -> Term:
    match row:
        case ["number", text]:
            return t.number(rational(text))
        case ["symbol", str(name)]:
            return t.symbol(name)
        case ["if", a, str(relation), b, yes, no] if relation in RELATIONS:
            return t.node("if", *[_entry(earlier, at) for at in (a, b, yes, no)], value=relation)
        case [str(op), *args] if len(args) == _ARITY.get(op) or (args and op in _VARIADIC):
            return t.node(op, *[_entry(earlier, at) for at in args])
    raise t.Refused("a term is malformed")


def _spans(row: Any) -> list[Span]:
    opening, start, end, closing = row
    low, high = None if start == "-oo" else rational(start), None if end == "oo" else rational(end)
    require(opening in ("(", "[") and closing in (")", "]"), "a range is malformed")
    ends = [low] * (opening == "[") + [high] * (closing == "]")
    require(None not in ends, "a range is closed at infinity")
    if ends == [low, low]:
        return [(low, low)]
    require(low is None or high is None or low < high, "a range is empty")
    return [(low, high), *[(end, end) for end in ends]]


def read(text: str) -> list[Fact]:
    require(len(text) <= MOST_BYTES, "it is too long")
    data = json.loads(text)
    require(data["format"] == FORMAT, "it is not a certificate")
    require(data["version"] == VERSION, f"its format is not version {VERSION}")
    require(len(data["terms"]) <= MOST_TERMS, "it has too many terms")
    terms: list[Term] = []
    for row in data["terms"]:
        terms.append(_term(row, terms))
        t.afford(len(terms[-1].symbols) ** 2 // 10)
    claims, facts = [], []
    for rows in data["claims"]:
        claims.append(tuple((_entry(terms, a), op, _entry(terms, b)) for a, op, b in rows))
    for row in data["facts"]:
        claim = _entry(claims, row["claim"])
        region = {name: _spans(ends) for name, ends in row["region"].items()}
        require(all(a.symbols | b.symbols <= {*region} for a, _, b in claim), "a range is missing")
        require(claim and row["is"] in _TRUTHS, "a fact is malformed")
        facts.append(Fact(claim, row["is"], region, row["proof"]))
    require(facts, "it states nothing")
    return facts


def goals_of(claim: Claim) -> tuple[list[Goal], list[Goal]]:
    """What the relations say, and the conditions under which their sides are defined."""
    sides = [side for left, _, right in claim for side in (left, right)]
    needed = t.conditions(*sides)
    plain = t.plain(*sides, *[goal.term for goal in needed])
    main = []
    for (_, relation, written), left, right in zip(claim, plain[::2], plain[1::2]):
        if relation in _TRENDS:
            require(written.op == "symbol", "a trend needs a symbol")
            main.append(Goal(t.derivative(left, written.value), RELATIONS[_TRENDS[relation]]))
        else:
            main.append(Goal(t.minus(left, right), RELATIONS[relation]))
    return main, [Goal(term, *goal[1:]) for term, goal in zip(plain[len(sides) :], needed)]


def faces(region: Region) -> Iterator[Box]:
    return (dict(zip(region, spans)) for spans in itertools.product(*region.values()))


def shows(truth: str, main: list[Goal], needed: list[Goal], found: list[t.Signs]) -> bool:
    met = [own <= goal.allowed for goal, own in zip(main + needed, found, strict=True)]
    failed = [not own & goal.allowed for goal, own in zip(main + needed, found)]
    if truth == "untrue":  # a step may assume the conditions before it, so none can be in doubt
        for goal, own in zip(needed, found[len(main) :]):
            if own <= goal.fatal or not own <= goal.allowed | goal.fatal:
                return own <= goal.fatal
        return any(failed[: len(main)])
    return all(met[len(main) :]) and (all(met) if truth == "true" else any(failed[: len(main)]))


def _check(fact: Fact, main: list[Goal], needed: list[Goal]) -> None:
    region, goals = fact.region, main + needed
    if isinstance(fact.proof, int):  # balls of so many bits, over all faces at once
        jets = balls([goal.term for goal in goals], next(faces(region)), fact.proof)
        results = [[ball_signs(jet.whole) for jet in jets]]
    else:  # for each face, a step for each goal
        results = [
            [signs(goal.term, box, step) for goal, step in zip(goals, steps, strict=True)]
            for box, steps in zip(faces(region), fact.proof, strict=True)
        ]
    require(all(shows(fact.truth, main, needed, own) for own in results), "its steps fall short")


def check(text: str) -> list[Fact]:
    """The facts that a certificate proves. Unless it proves them all, it is `Refused`."""
    try:
        facts = read(text)
        goals = {claim: goals_of(claim) for claim in {fact.claim for fact in facts}}
        for fact in facts:
            _check(fact, *goals[fact.claim])
    except RecursionError:
        raise t.Refused("it is nested too deeply") from None
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
        raise t.Refused("it is malformed") from None
    return facts
