"""CDLL §2, function types: lightning and thunder. Checked for up to four pairs of events."""

import sympy as sp
from exact.proofs.reporting import below, conclude, equal, general, holds, note

from exact import Model, substitute

pairs = range(4)
model = Model(
    {f"a{i} : Lightning": f"l{i}" for i in pairs} | {f"e{i} : Thunder": f"t{i}" for i in pairs}
)
region = dict.fromkeys(model.free_symbols, (0, 1))
judgement = "{" + ", ".join(f"a{i} ↦ e{i}" for i in pairs) + "} : Lightning → Thunder"
value = model.p(judgement)
note("With independent judgements, p(f : Lightning → Thunder) is", value)

clear = dict.fromkeys(model.free_symbols, 1)
holds("four clear pairs give 1", equal(substitute(value, clear), 1))
holds(
    "one silent event gives 0, whatever the rest (4 pairs)",
    equal(substitute(value, {"t3": 0}), 0),
    region,
)
three = model.revised({"a3 : Lightning": 0}).p(judgement.replace(", a3 ↦ e3", ""))
holds("each uncertain pair lowers the probability (3 and 4 pairs)", below(value, three), region)

storm, anywhere = general(["a : Lightning", "b : Lightning", "e : Thunder"], "f = {a ↦ e}")
applied = storm.p("f(a) : Thunder", given=["a : Lightning", "f : Lightning → Thunder"])
holds(
    "p(f(a) : T2 | a : T1, f : T1 → T2) = 1 (3 judgements, any joint)", equal(applied, 1), anywhere
)

# If thunder follows just the lightning, a flash is followed as often as it is lightning.
flash = Model(
    {
        "a : Lightning": "q",
        "e : thunder(a) | a : Lightning": 1,
        "e : thunder(a) | not a : Lightning": 0,
    }
)
follows = flash.p("(λx : Lightning . thunder(x))(a)")
holds(
    "p(F(a)) = p(a : Lightning) for a reliable dependent type (1 flash)",
    equal(follows, sp.Symbol("q")),
)
conclude()
