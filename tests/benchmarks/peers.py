"""Runs the peers beside us, checks that the answers agree, and prints ratios and peak memory.

It needs Python 3.12 or later with problog, pysdd, nltk and memo-lang, and webppl on the PATH.
"""

import math
import sys

from harness import measure

QUANTIFIED = [
    ("every boy smiles", 1000, 0, 5),
    ("every boy knows some girl", 20, 6, 10),
    ("most boys smile", 40, 0, 50),
]
LARGE = [
    ("dense 200 by 200", "dense", 200, 10),
    ("dense 500 by 500", "dense", 500, None),
    ("40 degrees, two thresholds", "thresholds", 40, 2),
    ("70 degrees, two thresholds", "thresholds", 70, None),
]
# The work, our case, the peer's case, their arguments, and the ratio that we aim for.
COMPARISONS = [
    ("RSA, 4 worlds", "family", "memo_family", [2], 10),
    ("RSA, 8 worlds", "family", "memo_family", [3], 10),
    ("RSA, 8 worlds", "family", "webppl", [3], 5),
    ("RSA, 16 worlds", "family", "webppl", [4], 5),
    ("RSA, 16 worlds, 8 digits", "family_digits", "memo_family", [4], 2),
    *(
        (f"{work}{how}, 8 digits", case + suffix, f"memo_{case}", [size], ratio)
        for work, case, size, ratio in LARGE
        for how, suffix in (("", ""), (" by `Table`", "_tables"))
    ),
    ("RSA, 8 worlds, symbolic", "symbolic_family", "sympy", [3], 2),
    ("10,000 values of α", "vectorised", "memo_vectorised", [], 10),
    *(
        (f"{text} ({boys}, {girls})", "quantified", "problog", [text, boys, girls], ratio)
        for text, boys, girls, ratio in QUANTIFIED
    ),
    ("1,000 sentences", "parsing", "nltk", [1000], 2),
]


def main(wanted):
    print(
        "| work | peer | its time | ours | ratio | target | its memory | ours | note |\n"
        + "|---" * 9
        + "|"
    )
    for work, our_case, peer, arguments, target in COMPARISONS:
        if wanted and not any(word in f"{work} {peer}" for word in wanted):
            continue
        ours, theirs = (
            measure(f"ours.{our_case}", *arguments),
            measure(f"rivals.{peer}", *arguments),
        )
        answers, note = (ours.answer, theirs.answer), ""
        if isinstance(ours.answer, list):
            answers, note = (
                (ours.answer[0], theirs.answer[0]),
                f"{ours.answer[1]:,} operations against {theirs.answer[1]:,}",
            )
        if ours.loading:
            note = f"loading: {ours.loading:.3f} s against {theirs.loading:.3f} s"
        elif theirs.loading:
            theirs, note = (
                theirs._replace(seconds=theirs.loading),
                f"its warm call: {theirs.seconds:.2g} s",
            )
        if not math.isclose(*answers, rel_tol=1e-7 if "digits" in work else 1e-9):
            sys.exit(f"{work}: we say {answers[0]}, and {peer} says {answers[1]}")
        print(
            f"| {work} | {peer.split('_')[0]} | {theirs.seconds:.3g} s | {ours.seconds:.3g} s "
            f"| {theirs.seconds / ours.seconds:.1f}× | {f'{target}×' if target else ''} "
            f"| {theirs.megabytes:.0f} MB | {ours.megabytes:.0f} MB | {note} |",
            flush=True,
        )


if __name__ == "__main__":
    main(sys.argv[1:])
