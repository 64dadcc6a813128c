"""Terms as briefly as the papers write them, with the redex of a β-step marked."""

from __future__ import annotations

from collections.abc import Mapping

from exact.ttr.notation.printing import Layout, Printer, Word
from exact.ttr.terms import PPTY, Apply, Lambda, Name, Path, PType, RecordType, Term, Variable

OPEN_REDEX, CLOSE_REDEX = "«", "»"
_ITS_INDIVIDUAL = Path(Variable(1), ("x",))


def _as_noun(term: Term) -> Term:
    """`boy` for λr : [x : Ind] . [e : boy(r.x)], and likewise `green(boy)`. Both can be typed."""
    match term:
        case Lambda(_, domain, RecordType((("e", PType(name, (first, *rest), None)),))):
            if domain == PPTY.domain and first == _ITS_INDIVIDUAL:
                if all(isinstance(part, Lambda) and not part.reach for part in rest):
                    return PType(name, tuple(rest)) if rest else Name(name)
    return term


class _Marking(Printer):
    def __init__(self, whole: Term, redex: Term | None, words: Mapping[Term, str] | None) -> None:
        super().__init__(whole)
        self._redex, self._words = redex, words
        self._applied: Term | None = None

    def layout(self, term: Term, needed: int) -> Layout:
        if term is self._redex:
            self._redex = None  # a copy of it further right has to wait
            self._applied = term.function if isinstance(term, Apply) else None
            return [OPEN_REDEX, *super().layout(term, needed), CLOSE_REDEX]
        if term is self._applied:  # spelt out, so that the next step can be followed
            self._applied = None
        elif self._words and term in self._words:
            return ["⟦", Word(self._words[term], is_name=False), "⟧"]
        elif self._words is not None and isinstance(term, PType):
            term = PType(term.predicate, tuple(map(_as_noun, term.arguments)), term.condition)
        return super().layout(term, needed)


def brief(term: Term) -> Layout:
    return marked(term, None, {})


def marked(term: Term, redex: Term | None, words: Mapping[Term, str] | None) -> Layout:
    """`words` names the meanings that need not be spelt out. With None, nothing is abbreviated."""
    return _Marking(term, redex, words).layout(term, 0)
