import itertools
import pickle
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import types as oracle

from exact import ExactError, term
from exact.errors import LimitError, TypingError
from exact.ttr import terms as t

NAMES = st.sampled_from(
    ["x", "y", "r", "A", "not", "Ind_a", "a b", "λόγος", "λx", "名", "x1", "List", "a_", 'q"']
)


def types(depth, scope):
    """Well-scoped types whose bound names, labels and constants collide as often as they can."""
    names = NAMES.map(t.Name)
    objects = st.one_of(names, *(st.just(reference) for reference in scope))
    atoms = st.one_of(names, st.builds(t.PType, st.sampled_from(["x", "f g"]), st.tuples(objects)))
    if not depth:
        return atoms

    def shifted(reference):
        if isinstance(reference, t.Variable):
            return t.Variable(reference.index + 1)
        return t.Path(shifted(reference.record), reference.labels)

    def record(labels):
        outer = list(map(shifted, scope))
        own = t.Path(t.Variable(0), (labels[0],))
        parts = st.tuples(types(depth - 1, outer), types(depth - 1, [own, *outer]))
        return parts.map(lambda pair: t.RecordType(tuple(zip(labels, pair))))

    inner = st.deferred(lambda: types(depth - 1, scope))
    return st.one_of(
        atoms,
        st.builds(t.Meet, inner, inner),
        st.builds(t.Join, inner, inner),
        st.builds(t.negation, inner),
        st.builds(t.Complement, inner),
        st.builds(t.ListType, inner),
        st.builds(t.Singleton, inner, objects),
        st.builds(
            t.Arrow,
            NAMES,
            inner,
            st.deferred(lambda: types(depth - 1, [t.Variable(0), *map(shifted, scope)])),
        ),
        st.lists(NAMES, min_size=2, max_size=2, unique=True).flatmap(record),
    )


@given(types(4, []))
def test_printing_round_trips(kind):
    assert term(str(kind)) == kind
    assert pickle.loads(pickle.dumps(kind)) == kind


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ("λx : Ind . smile(x)", "\\y:Ind.smile(y)"),
        ("λP : Ppty . P([x = kim])", "λP:Ppty(P([x=kim]))"),
        ("[x : Ind, c : boy(x)]", "[c : boy(x), x : Ind]"),
        ("[x : Ind, r : [e : boy(⇑x)]]", "[x : Ind, r : [e : boy(x)]]"),
        ("[x : Ind, r : [x : Ind, e : see(^x, x)]]", "[x : Ind, r : [x : Ind, e : see(⇑x, x)]]"),
        ("¬A ∧ B ∨ C", "((NOT A) and B) or C"),
        ("¬A", "A -> Bot"),
        ("(x : A) → B", "A → B"),
        ("Ppty", "[x : Ind] → RecType"),
        ("[x = kim : Ind]", "[x : Ind_kim]"),
        ("green(kim, boy)", "green(kim, λr : [x : Ind] . [e : boy(r.x)])"),
        ("green(kim, green(boy))", "green(kim, λr : [x : Ind] . [e : green(r.x, boy)])"),
        ("{a ↦ b, c ↦ d}", "{c => d, a -> b}"),
    ],
)
def test_equal_spellings(left, right):
    assert term(left) == term(right)
    assert hash(term(left)) == hash(term(right))


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ("A ∧ B", "B ∧ A"),
        ("[x : A]", "[y : A]"),
        ("[x = a]", "[x : a]"),
        ("[x : Ind, r : [x : Ind, e : boy(⇑x)]]", "[x : Ind, r : [x : Ind, e : boy(x)]]"),
    ],
)
def test_different_terms(left, right):
    assert term(left) != term(right)


def test_reduction_cannot_capture():
    assert term("λx : Ind . λy : Ind . see(x, y)")("y", "kim") == term("see(y, kim)")
    under_label = term("λy : Ind . [x : Ind, c : see(x, y)]")("x")
    assert under_label == term("[z : Ind, c : see(z, x)]").relabel(z="x")
    assert term(str(under_label)) == under_label != term("[x : Ind, c : see(x, x)]")


@pytest.mark.parametrize(
    ("text", "column"),
    [
        ("smile(kim, sandy)", 1),
        ("[x : kim]", 6),
        ("smile([x = kim])", 7),
        ("λr : [x : Ind] . smile(r.y)", 24),
        ("(λx : Ind . smile(x))(Ind)", 23),
        ("(λr : [x : Ind] . r.x)([y = kim])", 24),
        ("every(kim, smile)", 7),
        ("kim(sandy)", 1),
        ("[e : smile]", 6),
        ("[x : A, x : B]", 1),
        ("[x : f(y), y : f(x)]", 1),
        ("[e : boy(⇑x)]", 10),
        ("f(a) ∧ f(a, b)", 8),
        ("A ∧ ", 4),
        ("A | B", 3),
    ],
)
def test_bad_terms(text, column):
    with pytest.raises(ExactError) as caught:
        term(text)
    assert (caught.value.line, caught.value.column) == (1, column)
    assert caught.value.hint


def test_application_is_checked():
    with pytest.raises(TypingError):
        term("λP : Ppty . P([x = kim])")("kim")
    assert str(term("green(a)", "predicate green(Ind)")) == "green(a)"


def test_absurd_terms_are_refused():
    for text in (
        "(" * 5000 + "A" + ")" * 5000,
        "¬" * 5000 + "A",
        "[x : " * 3000 + "A" + "]" * 3000,
    ):
        with pytest.raises(LimitError, match="nesting"):
            term(text)
    doubling = "(λT : Type . T ∧ T)(" * 40 + "A" + ")" * 40
    with pytest.raises(LimitError, match="term_size"):
        term(doubling).normal()


def test_a_deep_term_within_the_limit():
    deep = term("[x : " * 190 + "A" + "]" * 190)
    assert term(str(deep)) == deep == pickle.loads(pickle.dumps(deep))
    assert deep.is_subtype("Rec")


@pytest.mark.parametrize(
    ("lower", "upper", "converse"),
    [
        ("[x : A, y : B]", "[x : A]", False),
        ("[x : Ind, c : boy(x), e : smile(x)]", "[x : Ind, c : boy(x)]", False),
        ("(A ∧ B) ∧ C", "A", False),
        ("A", "A ∨ B", False),
        ("A ∧ B", "B ∧ A", True),
        ("A ∧ (B ∨ C)", "A ∧ B ∨ A ∧ C", True),
        ("[x : A ∨ B]", "[x : A] ∨ [x : B]", True),
        ("[x : A] ∧ [x : B, y : C]", "[x : A ∧ B, y : C]", True),
        ("Ind_kim", "Ind", False),
        ("[x = kim : Ind, c : boy(x)]", "[c : boy(kim), x = kim : Ind]", True),
        ("List(A ∧ B)", "List(A)", False),
        ("C → A ∧ B", "C → A", False),
        ("¬A", "¬(A ∧ B)", False),
        ("[x : ⊥]", "A", False),
        ("RecType", "Type", False),
    ],
)
def test_subtyping(lower, upper, converse):
    assert term(lower).is_subtype(upper)
    assert term(upper).is_subtype(lower) == term(lower).is_equivalent(upper) == converse


def test_what_is_not_a_subtype():
    assert not term("Ind_kim").is_subtype("Boy")
    assert not term("A → C").is_subtype("A ∧ B → C")  # a function's domain is exactly A
    assert not term("[f.g : A]").is_subtype("[f : [g : A]]")


@pytest.mark.parametrize("seed", range(10))
def test_subtyping_is_complete_for_the_lattice(seed):
    draw = random.Random(seed)
    facts = list(itertools.product(oracle.NAMES, oracle.BASIC))
    worlds = [set(itertools.compress(facts, bits)) for bits in itertools.product((0, 1), repeat=6)]
    things = ["a", {"x": "a", "y": "b"}]
    for _ in range(30):
        records = draw.random() < 0.5
        kinds = [
            (
                "record",
                {
                    "x": oracle.random_type(draw, 2, True, False),
                    "y": oracle.random_type(draw, 1, True, False),
                },
            )
            if records
            else oracle.random_type(draw, 2, True, False)
            for _ in range(4)
        ]
        lower, upper = ("meet", *kinds[:2]), ("join", *kinds[2:])
        expected = all(
            oracle.is_of(a, upper, w) for w in worlds for a in things if oracle.is_of(a, lower, w)
        )
        assert term(oracle.notation(lower)).is_subtype(oracle.notation(upper)) == expected


def test_many_joins_do_not_multiply_out():
    wide = "[" + ", ".join(f"x{i} : A ∨ B" for i in range(60)) + "]"
    assert term(wide).is_subtype(wide.replace("A ∨ B", "B ∨ C ∨ A"))
    assert not term(wide).is_subtype("[x59 : A]")


def test_merging():
    assert term("[x : A, r : [y : A]]").merge("[x : B, r : [z : C]]") == term(
        "[x : A ∧ B, r : [y : A, z : C]]"
    )
    assert term("[x : Ind, c : boy(x)]").merge("[x : Ind, c : smile(x)]") == term(
        "[x : Ind, c : boy(x) ∧ smile(x)]"
    )
    assert term("[x : A, y : B]").asymmetric_merge("[x : C]") == term("[x : C, y : B]")
    assert term("[x = a, y = b]").asymmetric_merge("[x = c]") == term("[x = c, y = b]")


@pytest.mark.parametrize(
    ("nested", "flat"),
    [
        ("[f = [g = a, h = b], k = c]", "[f.g = a, f.h = b, k = c]"),
        ("[x = a, prob = 0.7, f = [n = 3]]", "[x = a, prob = 0.7, f.n = 3]"),
        ("[f : [g : A]]", "[f.g : A]"),
        (
            "[x : Ind, f : [x : Ind, c : see(x, ⇑x)], e : boy(f.x)]",
            "[x : Ind, f.x : Ind, f.c : see(f.x, x), e : boy(f.x)]",
        ),
    ],
)
def test_flattening(nested, flat):
    assert term(nested).flatten() == term(flat) == term(str(term(flat)))
    assert term(flat).unflatten() == term(nested)


def test_relabelling():
    assert term("[x = a, y = b]").relabel(x="z") == term("[z = a, y = b]")
    assert term("[x : Ind, y : boy(x)]").relabel(x="y", y="x") == term("[y : Ind, x : boy(y)]")
    assert term("[f : [x : Ind], c : boy(f.x)]").relabel({"f.x": "f.y"}) == term(
        "[f : [y : Ind], c : boy(f.y)]"
    )
    with pytest.raises(TypingError, match="twice"):
        term("[x = a, y = b]").relabel(x="y")
