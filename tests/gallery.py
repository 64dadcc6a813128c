"""The models of docs/gallery.md, and how to put each published query to them."""

import json
import re
from pathlib import Path

HERE = Path(__file__).parent
PUBLISHED = json.loads((HERE / "data" / "published.json").read_text(encoding="utf-8"))
_PAGE = (HERE.parent / "docs" / "gallery.md").read_text(encoding="utf-8")
_ORDER = [
    "reference_game",
    "scalar_knowledge",
    "hyperbole",
    "scope_ambiguity",
    "lexical_uncertainty",
    "politeness",
    "know_projection",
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


def largest_error(name):
    """Run one model, and return how far it is from WebPPL over all its queries."""
    page, errors = {}, []
    exec(SOURCES[name], page)
    for agent, given, rows in PUBLISHED[name]["queries"]:
        expected = {tuple(row[:-1]): row[-1] for row in rows}
        for value, digits in _ask(name, page, agent, given).digits(13).items():
            parts = value if isinstance(value, tuple) else (value,)
            key = tuple(float(part) if hasattr(part, "q") else part for part in parts)
            errors.append(abs(float(digits) - expected.pop(key, 0)))
        assert not expected
    return max(errors)
