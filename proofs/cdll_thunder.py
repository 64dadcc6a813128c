"""CDLL §2, function types: lightning and thunder. Checked for up to four pairs of events."""

import sympy as sp
from exact.proofs.reporting import at_most, below, conclude, equal, general, holds, note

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
    "one silent event among them gives 0", equal(substitute(value, clear | {sp.Symbol("t3"): 0}), 0)
)
holds(
    "it is never above the chance of any one event (4 pairs)",
    [at_most(value, symbol) for symbol in sorted(region, key=str)],
    region,
)
three = model.revised({"a3 : Lightning": 0}).p(judgement.replace(", a3 ↦ e3", ""))
holds("each uncertain pair lowers the probability (3 and 4 pairs)", below(value, three), region)

# With dependence too: a second pair can only lower the chance that the first is well typed.
storm, region = general(["a : Lightning", "e : Thunder", "b : Lightning", "d : Thunder"])
holds(
    "each uncertain pair lowers the probability (1 and 2 pairs, any joint)",
    below(
        storm.p("{a ↦ e, b ↦ d} : Lightning → Thunder"), storm.p(["a : Lightning", "e : Thunder"])
    ),
    region,
)

# Given that f is well typed and a is in its domain, f(a) is certain: adding it changes nothing.
storm, region = general(
    ["a : Lightning", "b : Lightning", "e : Thunder", "e : Loud"], "f = {a ↦ e}"
)
for result in ("Thunder", "(Thunder ∧ Loud)", "(Thunder ∨ Loud)"):
    given, applied = ["a : Lightning", f"f : Lightning → {result}"], f"f(a) : {result}"
    holds(
        f"p(f(a) : T2 | a : T1, f : T1 → T2) = 1 for {result} (any joint)",
        [equal(storm.p([*given, applied]), storm.p(given)), equal(storm.p(applied, given), 1)],
        region,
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
