"""The models of docs/gallery.md, and how to put each published query to them."""

import json
import re
from pathlib import Path

HERE = Path(__file__).parent
PUBLISHED = json.loads((HERE / "data" / "published.json").read_text(encoding="utf-8"))
WITH_TABLES = json.loads((HERE / "data" / "agents.json").read_text(encoding="utf-8"))
_PAGE = (HERE.parent / "docs" / "gallery.md").read_text(encoding="utf-8")
_ORDER = [
    "reference_game",
    "scalar_knowledge",
    "hyperbole",
    "scope_ambiguity",
    "lexical_uncertainty",
    "politeness",
    "know_projection",
    *WITH_TABLES,
]
SOURCES = dict(zip(_ORDER, re.findall(r"```python\n(.*?)```", _PAGE, re.DOTALL), strict=True))


def _ask(name, page, agent, given):
    said, world = given.get("u"), given.get("w")
    match name, agent:
        case "reference_game", _:
            method = {"L0": "literal", "S1": "speaker", "L1": "listener"}[agent]
            return getattr(page["game"], method)(said or world)
        case "scalar_knowledge", _:
            return page["knowledge"].listener(said) if said else page["knowledge"].speaker(**given)
        case "hyperbole", _:
            return page["hyperbole"].listener(said).marginal("world")
        case "scope_ambiguity", _:
            return (
                page["scope"].listener(said).marginal("world")
                if said
                else page["scope"].speaker(world, depth=2)
            )
        case "lexical_uncertainty", _:
            return (
                page["disjunction"]("chosen" if agent == "L1c" else "inferred")
                .listener(said)
                .marginal("b", "x")
            )
        case "politeness", "L1":
            return page["polite"].listener(said)
        case "politeness", _:
            return (
                page["polite"]
                .speaker(world, phi=given["phi"], depth=int(agent[1]))
                .substitute(given)
            )
    return (
        page["know"]
        .listener(said, q=given["q"], prior=given["prior"])
        .marginal(lambda w: int(w[1]))
    )


def _pairs(name, page):
    """For a model that is written with tables: each of our values, and the reference's."""
    rows = WITH_TABLES[name]
    match name:
        case "noisy_channel":
            for alpha, eps, *expected in rows:
                heard = page["noisy"](alpha, eps).at(w="bob").digits(11)
                yield from zip((heard["bob"], heard["BOB"]), expected)
        case "incremental":
            heard = page["next_word"]().at(word="red").distribution()
            yield from ((heard[thing], rows["L"].get(thing, 0)) for thing in heard)
            yield from ((page["whole"](said.split())[thing], p) for thing, said, p in rows["S"])
        case "iterated_rsa":
            yield from ((page["iterated"](*given).digits(11)[1], p) for *given, p in rows)
        case "m_implicature":
            yield from ((page["manner"](*given).digits(11)["rare"], p) for *given, p in rows)
        case "adjective_degrees":
            for n, alpha, cost, p in rows:
                yield page["tall"](n, alpha, cost).marginal("w").digits(10)[3 * n // 4], p
        case "irony":
            yield from ((page["irony"].at(u=u).distribution()[*w], p) for u, *w, p in rows)
        case "comparison_class":
            yield from (
                (page["comparison"](mean).at(u=u).digits(10)["super"], p) for mean, u, p in rows
            )


def largest_error(name):
    """Run one model, and return how far it is from the reference over all its queries."""
    page, errors = {}, []
    exec(SOURCES[name], page)
    if name in WITH_TABLES:
        return max(abs(float(ours) - theirs) for ours, theirs in _pairs(name, page))
    for agent, given, rows in PUBLISHED[name]["queries"]:
        expected = {tuple(row[:-1]): row[-1] for row in rows}
        for value, digits in _ask(name, page, agent, given).digits(13).items():
            parts = value if isinstance(value, tuple) else (value,)
            key = tuple(float(part) if hasattr(part, "q") else part for part in parts)
            errors.append(abs(float(digits) - expected.pop(key, 0)))
        assert not expected
    return max(errors)
