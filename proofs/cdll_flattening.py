"""CDLL §3.1: flattening and relabelling preserve probability.

Checked for four nested types and two individuals, with any joint distribution.
"""

from exact.proofs.reporting import chance, conclude, equal, general, holds, note

from exact import meaning, term

judgements = ["s : boy(kim)", "s : smile(kim)", "s : boy(sandy)", "s : smile(sandy)"]
model, region = general(judgements, "kim, sandy : Ind")

nested = meaning("a boy smiles")
flat = nested.flatten()
relabelled = flat.relabel({"restr.e": "restr", "e.e": "e", "x": "y"})
note("The three types are", f"{nested}, {flat} and {relabelled}")
assert relabelled == term("[y : Ind, restr : boy(y), e : smile(y)]")

by_hand = model.p(judgements[:2]) + model.p(judgements[2:]) - model.p(judgements)
claims = [equal(model.p(kind), by_hand) for kind in (nested, flat, relabelled)]
holds("flattening and relabelling preserve p(T) (2 individuals)", claims, region)

record = term("[x = kim, restr = [e = s], e = [e = s]]")
holds(
    "flattening preserves p(r : T) (2 individuals)",
    equal(model.p((record.flatten(), flat)), model.p((record, nested))),
    region,
)

# Other shapes: a noun phrase inside another, whose label x must not capture; a meet; a join.
judgements = ["s : boy(kim)", "s : girl(sandy)", "s : know(kim, sandy)", "s : smile(kim)"]
model, region = general(judgements, "kim, sandy : Ind")
for kind, is_true in [
    (meaning("a boy knows a girl"), lambda boy, girl, knows, smiles: boy and girl and knows),
    (
        term("[a : [x : Ind, c : boy(x)], b : [d : smile(a.x)]]"),
        lambda boy, girl, knows, smiles: boy and smiles,
    ),
    (
        term("[a : [x : Ind], b : [c : boy(a.x) ∨ girl(a.x)]]"),
        lambda boy, girl, knows, smiles: boy or girl,
    ),
]:
    holds(
        f"flattening preserves p({kind}) (2 individuals)",
        [equal(model.p(form), chance(4, is_true)) for form in (kind, kind.flatten())],
        region,
    )
conclude()
