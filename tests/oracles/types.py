"""Random types and dependent models, with witnesses found by listing every object in every world.

A type is a tuple. An object is a name, a dict for a record, or EMPTY for the empty function.
"""

import itertools
from fractions import Fraction

from oracles.sentences import CHANCES

NAMES = ["a", "b"]
BASIC = ["A", "B", "C"]
EMPTY = "{}"
JUDGEMENTS = [(x, kind) for x in NAMES for kind in BASIC] + [
    ("a", "q(a)"),
    ("b", "q(a)"),
    ("a", "q(b)"),
]


def random_type(draw, depth=3, lattice=False, records=True):
    kinds = ["basic", "meet", "join", "join"] + ["record"] * 2 * records
    kinds += [] if lattice else ["not", "single", "complement", "bottom"] + ["dependent"] * records
    kind = draw.choice(kinds) if depth else "basic"

    def part(records=records):
        return random_type(draw, depth - 1, lattice, records)

    if kind == "record":
        return kind, {label: part(False) for label in draw.sample("xy", draw.randint(1, 2))}
    return {
        "basic": lambda: (kind, draw.choice(BASIC)),
        "meet": lambda: (kind, part(), part()),
        "join": lambda: (kind, part(), part()),
        "not": lambda: (kind, part(False)),
        "single": lambda: (kind, ("basic", draw.choice(BASIC)), draw.choice(NAMES)),
        "complement": lambda: ("meet", ("basic", draw.choice(BASIC)), (kind, part(False))),
        "dependent": lambda: (kind, part(False), *draw.sample("xy", 2)),
        "bottom": lambda: (kind,),
    }[kind]()


def notation(kind):
    match kind:
        case "basic", name:
            return name
        case ("meet" | "join") as sign, left, right:
            return f"({notation(left)} {'and' if sign == 'meet' else 'or'} {notation(right)})"
        case "not", inner:
            return f"(not {notation(inner)})"
        case "complement", inner:
            return f"({notation(inner)})'"
        case "single", inner, value:
            return f"{notation(inner)}_{{{value}}}"
        case "record", fields:
            return "[" + ", ".join(f"{k} : {notation(v)}" for k, v in fields.items()) + "]"
        case "dependent", inner, first, second:
            return f"[{second} : q({first}), {first} : (A or B or C) and {notation(inner)}]"
    return "Bot"


PLAIN = [*NAMES, EMPTY]
OBJECTS = PLAIN + [{"x": x, "y": y} for x in PLAIN for y in PLAIN]


def object_notation(thing):
    return thing if isinstance(thing, str) else "[x = {x}, y = {y}]".format(**thing)


def is_of(thing, kind, world):
    match kind:
        case "basic", name:
            return isinstance(thing, str) and (thing, name) in world
        case "meet", left, right:
            return is_of(thing, left, world) and is_of(thing, right, world)
        case "join", left, right:
            return is_of(thing, left, world) or is_of(thing, right, world)
        case "not", inner:
            return thing == EMPTY and not any(is_of(other, inner, world) for other in PLAIN)
        case "complement", inner:
            return not is_of(thing, inner, world)
        case "single", inner, value:
            return thing == value and is_of(thing, inner, world)
        case "record", fields:
            return isinstance(thing, dict) and all(
                is_of(thing[k], v, world) for k, v in fields.items()
            )
        case "dependent", inner, first, second:
            return (
                isinstance(thing, dict)
                and any((thing[first], name) in world for name in BASIC)
                and is_of(thing[first], inner, world)
                and (thing[second], f"q({thing[first]})") in world
            )
    return False


def is_inhabited(kind, world):
    return any(is_of(thing, kind, world) for thing in OBJECTS)


def random_network(draw):
    """The text of a model with tables and an exclusive group, and its worlds with their weights."""
    pending = draw.sample(JUDGEMENTS, len(JUDGEMENTS))
    lines, placed, worlds = [], [], {frozenset(): Fraction(1)}
    while pending:
        members = [pending.pop() for _ in range(min(len(pending), draw.choice([1, 1, 1, 2, 3])))]
        parents = draw.sample(placed, min(len(placed), draw.choice([0, 0, 1, 2, 3])))
        table = {}
        for case in itertools.product((True, False), repeat=len(parents)):
            table[case] = [
                draw.choice([*CHANCES, 0, 1]) * Fraction(1, len(members)) for _ in members
            ]
            given = ", ".join(
                f"{'' if holds else 'not '}{x} : {t}" for (x, t), holds in zip(parents, case)
            )
            for (x, t), chance in zip(members, table[case]):
                lines.append(f"p({x} : {t}{' | ' * bool(given)}{given}) = {chance}")
        if len(members) > 1:
            lines.append("exclusive " + ", ".join(f"{x} : {t}" for x, t in members))
        longer = {}
        for world, weight in worlds.items():
            chances = table[tuple(parent in world for parent in parents)]
            longer[world] = weight * (1 - sum(chances))
            longer.update({world | {member}: weight * p for member, p in zip(members, chances)})
        worlds = {world: weight for world, weight in longer.items() if weight}
        placed += members
    draw.shuffle(lines)
    return "\n".join(lines), worlds
