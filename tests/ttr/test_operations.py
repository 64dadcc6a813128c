"""Subtyping beyond the lattice, quantifiers' identity, and the typing of what operations make."""

import itertools
import pickle
import random

import pytest
from oracles import types as oracle

from exact import Model, limits, term
from exact.errors import TypingError, UnknownNameError


@pytest.mark.parametrize(
    ("lower", "upper", "converse"),
    [
        ("¬A ∧ ¬B", "¬(A ∨ B)", True),
        ("¬A ∨ ¬B", "¬(A ∧ B)", False),
        ("[x : ¬A, y : ¬B]", "[x : ¬(A ∨ B)]", False),
        ("¬A ∧ ¬B", "A ∨ B → C", False),
        ("¬[x : A]", "¬A", True),
        ("¬A", "¬[x : A, y : B]", False),
        ("¬¬¬A", "¬A", True),
        ("A ∧ ¬A", "⊥", True),
        ("[x : A ∧ B, y : ¬A]", "⊥", True),
        ("[x : A ∨ B, y : ¬A]", "[x : B]", False),
        ("A′ ∧ B′", "(A ∨ B)′", True),
        ("A′ ∨ B′", "(A ∧ B)′", True),
        ("A′′", "A", True),
        ("A ∧ A′", "⊥", True),
        ("A", "A ∧ B ∨ A ∧ B′", True),
        ("(A → B) ∧ (A → C)", "A → B ∧ C", True),
        ("(A → C) ∧ (B → C)", "A ∨ B → C", False),
        ("List(A) ∧ List(B)", "List(A ∧ B)", True),
    ],
)
def test_de_morgan_and_its_kin(lower, upper, converse):
    assert term(lower).is_subtype(upper)
    assert term(upper).is_subtype(lower) == converse


def entailed(lower, upper, things):
    facts = list(itertools.product(oracle.NAMES, oracle.BASIC))
    worlds = (set(itertools.compress(facts, bits)) for bits in itertools.product((0, 1), repeat=6))
    return all(
        oracle.is_of(a, upper, w) for w in worlds for a in things if oracle.is_of(a, lower, w)
    )


def built(draw, depth, signs, leaf):
    if not depth or draw.random() < 0.15:
        return leaf()
    sign = draw.choice(signs)
    count = 2 if sign in ("meet", "join") else 1
    return sign, *(built(draw, depth - 1, signs, leaf) for _ in range(count))


@pytest.mark.parametrize("seed", range(4))
def test_subtyping_with_negation_against_every_world(seed):
    draw = random.Random(seed)

    def basic():
        return "basic", draw.choice(oracle.BASIC)

    def negation():
        return "not", built(draw, 2, ["meet", "join"], basic)

    def is_subtype(lower, upper):
        return term(oracle.notation(lower)).is_subtype(oracle.notation(upper))

    for _ in range(50):
        lower, upper = (built(draw, 3, ["meet", "join", "complement"], basic) for _ in "lu")
        lower = "meet", basic(), lower
        assert is_subtype(lower, upper) == entailed(lower, upper, ["a"])
        lower, upper = built(draw, 2, ["meet", "join"], negation), negation()
        assert is_subtype(lower, upper) == entailed(lower, upper, [oracle.EMPTY])
        lower, upper = (
            ("record", {x: built(draw, 3, ["meet", "join", "not"], basic) for x in labels})
            for labels in ("xy", "x")
        )
        assert not is_subtype(lower, upper) or entailed(lower, upper, oracle.OBJECTS)


def test_many_complemented_fields_are_taken_one_by_one():
    def record(kind, *more):
        return term(f"[{', '.join([*(f'x{n} : {kind}' for n in range(500)), *more])}]")

    with limits(steps=50_000):
        assert not record("A′′").is_subtype(record("A′′", "z : B"))
        assert record("A′′").is_subtype(record("A"))
        assert record("A′′", "y : B ∧ B′").is_subtype("[z : B]")
        assert record("A′′", "y : B ∨ C").is_subtype("[x0 : A, y : B] ∨ [x1 : A, y : C]")


def test_nested_negations_do_not_multiply_out():
    nested = "A"
    for level in range(30):
        nested = f"¬(B{level} {'∧∨'[level % 2]} {nested})"
    assert not term(nested).is_subtype(nested.replace("A", "D"))


def test_a_quantifier_is_its_name_and_its_condition():
    none, one, mirrored = (
        term("q(boy, smile)", f"quantifier q : {condition}")
        for condition in ("both = 0", "both = 1", "2 = 2 * both")
    )
    assert none != one == mirrored == pickle.loads(pickle.dumps(one))
    assert len({none, one, mirrored}) == 2
    assert not none.is_subtype(one) and not one.is_subtype(none)
    assert one.is_equivalent("q(boy, smile)")
    model = Model.parse("kim : Ind\ns : boy(kim)\np(s : smile(kim)) = 1/4")
    assert (model.p(none) * 4, model.p(one) * 4) == (3, 1)
    assert model.p([none, one]) == model.p(none, given=one) == model.p(none.merge(one)) == 0


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ("[x : Ind, c : boy(x)]", "[x : Type]"),
        ("[x : Ind, c : boy(x)]", "[x : A]"),
        ("[x : Ind, c : dog(x)]", "[x : Type]"),
        ("[x : Ind, c : dog(x)]", "[x : [y : Ind]]"),
        ("[f : [x : Ind], c : boy(f.x)]", "[f : [x : Ppty]]"),
        ("[f : [x : Ind], c : boy(f.x)]", "[f : Ind]"),
        ("[T : Type, a : T]", "[T : Ind]"),
        ("[f : A]", "[f.g : A]"),
        ("[f = a]", "[f.g = a]"),
        ("[c : p(a)]", "[d : p(a, b)]"),
    ],
)
def test_an_ill_typed_merge_is_refused(left, right):
    with pytest.raises(TypingError):
        term(left).asymmetric_merge(right)


def test_a_well_typed_merge_is_not():
    for left, right, expected in [
        ("[x : A, c : p(x)]", "[x : B]", "[x : B, c : p(x)]"),
        ("[x : Ind, c : boy(x)]", "[x = kim : Ind]", "[x = kim : Ind, c : boy(x)]"),
        ("[x : Ind, c : boy(x)]", "[x : Type, c : x]", "[x : Type, c : x]"),
        ("[c : p(a)]", "[c : p(a, b)]", "[c : p(a, b)]"),
    ]:
        assert term(left).asymmetric_merge(right) == term(expected)
    assert term("[f : A]").merge("[f.g : A]") == term("[f : A] ∧ [f.g : A]")


FIELDS = """x : Ind; x : Type; x = kim : Ind; x : Ppty; x : [y : Ind]; x.y : Ind; x : Ind → Type
    x : A → Type; y : Ind; y : x; y : boy(x); c : boy(x); c : see(x, y); c : boy(x.y); c : x(kim)
    f : [x : Ind, c : see(x, ⇑x)]; f : [x : Type]; f : [g : [x : Ind]]; e : boy(f.x); e : p(f)
    e : boy(f.g.x); f : [x : Ind] ∨ [x : Ind, y : A]; e : green(y, x); f.x : Ind; kim : A"""


@pytest.mark.parametrize("seed", range(4))
def test_whatever_an_operation_makes_reads_back(seed):
    draw, fields, made = random.Random(seed), FIELDS.replace("\n", ";").split(";"), 0
    for _ in range(300):
        try:
            left, right = (term(f"[{', '.join(draw.sample(fields, size))}]") for size in (3, 2))
        except TypingError:
            continue
        labels = draw.sample(["x", "y", "c", "f", "f.x", "f.g", "x.y", "f.g.x", "kim", "boy"], 2)
        for operation in (
            lambda: left.merge(right),
            lambda: left.asymmetric_merge(right),
            lambda: left.relabel(dict([labels])),
            left.flatten,
            left.unflatten,
        ):
            try:
                result = operation()
            except (TypingError, UnknownNameError):
                continue
            made += 1
            assert term(str(result)) == result, (left, right, labels)
    assert made > 50


@pytest.mark.parametrize(
    ("function", "argument", "label"),
    [
        ("λr : [x : Ind, c : boy(x)] . smile(r.x)", "[x = b]", "c"),
        ("λr : [f : [x : Ind, y : Ind]] . smile(r.f.x)", "[f = [x = b]]", "y"),
        ("λr : [x : Ind] . smile(r.x)", "[=]", "x"),
    ],
)
def test_a_missing_field_is_named(function, argument, label):
    with pytest.raises(TypingError, match=f"the field '{label}' is missing") as caught:
        term(function)(argument)
    assert "⊥" not in str(caught.value)
