"""CDLL §3.1: flattening and relabelling preserve probability.

Checked for "a boy smiles" and two individuals, with any joint distribution.
"""

from exact.proofs.reporting import conclude, equal, general, holds, note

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
conclude()
