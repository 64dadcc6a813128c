"""Certificates as plain data: writing, saving and loading them, and calling the kernel."""

from __future__ import annotations

import json
import math
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from exact.budget import guarded_methods, limit
from exact.errors import ExactError, UndefinedError, quoted
from exact.numbers.enclosures import precision
from exact.prover.boxes import Box
from exact.prover.kernel import checker
from exact.prover.kernel.checker import Fact, Region
from exact.prover.kernel.terms import BUDGET, Refused, Span, Term, inside_out
from exact.prover.wording import stated
from exact.text import FilePath, read_file, write_file

NOT_ACCEPTED = "the checker did not accept the proof that was found"


def deadline_after(seconds: float) -> float:
    if not isinstance(seconds, int | float) or not seconds > 0:
        raise ExactError(
            f"the time budget is {quoted(seconds)}", "give a positive number of seconds"
        )
    return time.monotonic() + seconds


@contextmanager
def kernel_turn(deadline: float = math.inf, most_terms: int | None = None) -> Iterator[None]:
    """Every call of the kernel goes inside this, which holds the lock on flint's precision."""
    terms, until = BUDGET.get()
    terms = limit("polynomial_terms") if until == math.inf else terms  # or else an outer turn's
    token = BUDGET.set((min(terms, most_terms or terms), min(deadline, until)))
    try:
        with precision(64):
            yield
    finally:
        BUDGET.reset(token)


def open_region(box: Box) -> Region:
    return {name: [span] for name, span in box.items()}


def spans_of(boxes: Sequence[Box]) -> Region:
    """The region whose faces are these."""
    return {name: list(dict.fromkeys(box[name] for box in boxes)) for name in boxes[0]}


def _range_data(spans: list[Span]) -> list[str]:
    low, high = spans[0]
    start = ["(", "-oo"] if low is None else ["(["[(low, low) in spans], str(low)]
    return start + (["oo", ")"] if high is None else [str(high), ")]"[(high, high) in spans]])


def _term_data(term: Term, index: Mapping[Term, int]) -> list[Any]:
    args: list[Any] = [index[arg] for arg in term.args]
    if term.op == "if":
        args.insert(1, term.value)
    return [term.op, *args] if term.args or term.op == "pi" else [term.op, str(term.value)]


@guarded_methods
@dataclass(frozen=True, repr=False)
class Certificate:
    """JSON `text` that states some facts, each with a region and the steps that show it.

    >>> prove(("q^2", "<", "q"), {"q": (0, 1)}).certificate.save("claim.json")
    >>> Certificate.load("claim.json").check()
    True
    """

    text: str

    def __post_init__(self) -> None:
        if not isinstance(self.text, str):
            hint = "take one from a verdict, or read a file with Certificate.load"
            raise ExactError(f"a certificate is text, not {quoted(self.text)}", hint)

    @staticmethod
    def load(path: FilePath) -> Certificate:
        """Read a saved certificate. It is not checked yet."""
        if isinstance(path, str | Path) and (file := Path(path)).exists():
            if file.stat().st_size > checker.MOST_BYTES:
                raise ExactError(f"{quoted(path, 200)} is too long for a certificate")
        return Certificate(read_file(path).removeprefix("\ufeff"))

    def save(self, path: FilePath) -> None:
        """Write the file that `exact check` reads."""
        write_file(path, self.text)

    def statement(self, seconds: float = math.inf) -> str:
        """What it proves, in words; or an error that says why the kernel refuses it.

        >>> print(prove(("q^2", "<", "q"), {"q": (0, 1)}).certificate.statement())
        The claim
          (q**2) < q
        is true for all q in (0, 1)
        """
        try:
            with kernel_turn(deadline_after(seconds)):
                return "\n".join(stated(checker.check(self.text)))
        except Refused as refusal:
            raise ExactError(f"the certificate proves nothing: {refusal}") from None

    def check(self) -> bool:
        """Whether the kernel accepts it.

        >>> Certificate("{}").check()
        False
        """
        try:
            with kernel_turn():
                checker.check(self.text)
        except Refused:
            return False
        return True

    def __repr__(self) -> str:
        return f"<a certificate of {len(self.text):,} bytes>"


def certificate_of(facts: Sequence[Fact]) -> Certificate:
    claims = {claim: at for at, claim in enumerate(dict.fromkeys(f.claim for f in facts))}
    roots = [side for claim in claims for left, _, right in claim for side in (left, right)]
    index = {term: at for at, term in enumerate(inside_out(*roots))}
    tables = {
        "terms": [_term_data(term, index) for term in index],
        "claims": [[[index[a], op, index[b]] for a, op, b in claim] for claim in claims],
        "facts": [
            {
                "claim": claims[claim],
                "is": truth,
                "region": {name: _range_data(spans) for name, spans in region.items()},
                "proof": proof,
            }
            for claim, truth, region, proof in facts
        ],
    }
    parts = [f'"format": "{checker.FORMAT}"', f'"version": {checker.VERSION}']
    for name, rows in tables.items():
        parts.append(f'"{name}": [\n  ' + ",\n  ".join(map(json.dumps, rows)) + "\n]")  # type: ignore[call-overload]
    return Certificate("{\n" + ",\n".join(parts) + "\n}\n")


def accepted(facts: Sequence[Fact]) -> Certificate:
    if not (certificate := certificate_of(facts)).check():
        raise UndefinedError(NOT_ACCEPTED)
    return certificate
