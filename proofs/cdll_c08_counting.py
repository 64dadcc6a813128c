"""Reading C8: the text counts the rows of every subtype, and the formula those of the type
itself.
"""

import sympy as sp
from exact.proofs.reporting import conclude, equal, fails, holds, note

from exact import History, printed

rows = [(f"s{number}", "Boy", "0.7") for number in range(1, 6)]
history = History(
    [
        *rows,
        ("s1", "Boy ∧ Smile", "0.6"),
        ("s3", "Boy ∧ Smile", "0.6"),
        ("s4", "Boy ∧ Smile", "0.5"),
    ]
)
only_smiling = History([("s1", "Boy ∧ Smile", 1)])
fails(
    "with =, a smiling boy counts as a boy", equal(printed.count(only_smiling, "Boy", "equal"), 1)
)

typeset = printed.conditional(history, "Smile", "Boy")
repaired = history.conditional("Smile", "Boy")
note("As typeset:", typeset)
note("Repaired:  ", repaired)

fails("as typeset: the paper's example comes to 17/35", equal(typeset, sp.Rational(17, 35)))
holds("repaired: the paper's example comes to 17/35", equal(repaired, sp.Rational(17, 35)))

# In general: s1 is judged a boy, twice, and to smile; s2 only to be a smiling boy.
b, k, m = sp.symbols("b k m")
history = History(
    [("s1", "Boy", b), ("s1", "Boy", b), ("s1", "Smile", k), ("s2", "Boy ∧ Smile", m)]
)
holds(
    "repaired: each situation counts once, by ⊑ (2 situations)",
    [equal(history.count("Boy"), b + m), equal(history.count("Boy ∧ Smile"), b * k + m)],
    dict.fromkeys((b, k, m), (0, 1)),
)
conclude()
