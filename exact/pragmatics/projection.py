"""QGL's scenario: what a listener concludes from "John did not stop smoking"."""

from __future__ import annotations

import functools
from operator import itemgetter
from typing import Any, cast

from exact.budget import depth_guarded
from exact.errors import UnknownNameError, near_matches, quoted
from exact.numbers.formula import Number
from exact.numbers.powers import log
from exact.pragmatics.scenes import Scene
from exact.pragmatics.sentences import SentenceRSA
from exact.pragmatics.worlds import worlds_from
from exact.rsa.contexts import common_ground
from exact.rsa.model import RSA
from exact.tables.distribution import values_of
from exact.tables.subsets import Contexts

HEARD = "John did not stop smoking"
SENTENCES = (
    "",
    "John smokes",
    "John smoked",
    "John has always smoked",
    "John stopped smoking",
    "John started smoking",
    "John has never smoked",
    "John does not smoke",
    "John did not smoke",
    "John has not always smoked",
    HEARD,
    "John did not start smoking",
    "John has not never smoked",
)
# Figure 4's questions, in its order (reading Q6).
QUDS: dict[str, Any] = {
    "max": ["John smoked", "John smokes"],
    "now": "John smokes",
    "past": "John smoked",
    "change": "John stopped smoking or John started smoking",
    "always": "John has always smoked",
    "stop": "John stopped smoking",
    "start": "John started smoking",
    "never": "John has never smoked",
}
SPEAKERS = ("equations", "program")
CONTEXTS = ("observed", "uniform", "none")
WORLDS = ("TT", "TF", "FT", "FF")


@functools.cache
def _scene() -> Scene:
    shared = "john : Ind\npast, now : Time"
    return Scene(worlds_from(["s1 : smoke(john, past)", "s2 : smoke(john, now)"], shared), None)


@functools.cache
def _table_1() -> tuple[dict[str, dict[str, Number]], dict[str, Number]]:
    """Each sentence's truth in each world, and its prior, both derived from its parse."""
    scene = _scene()
    truths = {said: row for said in SENTENCES for row in scene.degrees(said).values()}
    return truths, {said: scene.brevity(said) for said in SENTENCES}


@functools.cache
def _answers(qud: str) -> dict[str, Any]:
    return _scene().answers(QUDS[qud])


def _context_names() -> dict[frozenset[str], str]:
    """QGL's names for the 15 sets: +past, -past+now, ~+past+now, change, ..."""
    signs, universe = {"T": "+", "F": "-"}, frozenset(WORLDS)
    names = {universe: "universe"}
    halves: dict[str, set[str]] = {}
    for world in WORLDS:
        past, now = f"{signs[world[0]]}past", f"{signs[world[1]]}now"
        names[frozenset([world])], names[universe - {world}] = past + now, f"~{past}{now}"
        for name in (past, now, "change" if world[0] != world[1] else "~change"):
            halves.setdefault(name, set()).add(world)
    return names | {frozenset(worlds): name for name, worlds in halves.items()}


def _choice(value: object, choices: tuple[str, ...], what: str) -> str:
    if (name := str(value).strip().lower()) not in choices:
        raise UnknownNameError(f"unknown {what} {quoted(value)}", near_matches(name, choices))
    return name


@depth_guarded
def smoking(
    alpha: object = 6,
    observe: object = 0.4,
    noise: object = 0.05,
    qud: str = "now",
    contexts: str | None = "observed",
    speaker: str = "equations",
) -> RSA:
    """The models of QGL's Table 2. The worlds are "TT", "TF", "FT", "FF": smoked, and smokes.

    qud: max, now, past, change, always, stop, start or never.
    contexts: "observed" (eq. 8), "uniform", or None for standard RSA.
    speaker: "equations" for Pr(u) · L0^α, or "program" for (Pr(u) · L0)^α (reading Q5).

    >>> smoking(qud="max", contexts=None).listener("John did not stop smoking")["TT"]
    1/3
    """
    meanings, brevity = _table_1()
    options: dict[str, Any] = {"alpha": alpha, "qud": _answers(_choice(qud, tuple(QUDS), "QUD"))}
    if _choice(speaker, SPEAKERS, "speaker") == "equations":
        options["utterance_prior"] = brevity
    else:
        options["cost"] = {said: -log(prior) for said, prior in brevity.items()}
    if (kind := _choice(contexts, CONTEXTS, "context prior")) != "none":
        prior = common_ground(
            WORLDS, [itemgetter(0), itemgetter(1)], observe, noise if kind == "observed" else 1
        )
        cast(Contexts, values_of(prior).node.axes["context"]).names = _context_names()
        options["contexts"] = prior
    return SentenceRSA(WORLDS, meanings, **options)
