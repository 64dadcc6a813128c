"""The cases that have a target of their own, and no peer."""

from harness import measure

from gallery import SOURCES  # isort: skip  (harness puts it on the path)

CASES = [
    ("QGL's posterior, all three symbolic, first call", "0.2 s", "symbolic_posterior"),
    *((f"gallery: {name}, all queries", "2 s", "published", name) for name in SOURCES),
    ("10 by 10 at depth 50, 8 digits", "0.5 s", "dense", 10, 50),
    ("10 by 10 at depth 500, 8 digits", "", "dense", 10, 500),
    ("dense 200 by 200 at depth 2, 30 digits", "", "dense", 200, 2, 30),
    ("200 degrees with one threshold, 8 digits", "0.5 s", "one_threshold", 200),
    ("2,000 degrees with one threshold, 8 digits", "", "one_threshold", 2000),
    ("every script in proofs/", "20 s", "proofs"),
    ("load 10,000 rows and classify", "", "learning", 10_000),
    ("load 100,000 rows and classify", "3 s, 500 MB", "learning", 100_000),
    ("the same from a file's text", "3 s, 500 MB", "learning", 100_000, True),
    ("1,000 appends to 10,000 rows", "", "appending", 10_000),
    ("1,000 appends to 100,000 rows", "the same", "appending", 100_000),
    ("100 types of certain evidence", "", "evidence", 100, False),
    ("1,000 types of certain evidence", "ten times that", "evidence", 1000, False),
    ("12 groups of graded evidence", "works", "evidence", 12, True),
]

if __name__ == "__main__":
    print("| work | time | memory | target |\n|---|---|---|---|")
    for work, target, case, *arguments in CASES:
        found = measure(f"ours.{case}", *arguments)
        print(
            f"| {work} | {found.seconds:.3g} s | {found.megabytes:.0f} MB | {target} |", flush=True
        )
        if case == "proofs":
            print(f"| the slowest theorem on QGL | {found.answer:.3g} s | | 1 s |")
