import random

import pytest
import sympy as sp
from oracles import types as oracle

from exact import Model, term

R = sp.Rational
STORM = Model.parse("""
    p(a : Lightning) = 1/2
    p(b : Lightning) = 1/5
    p(e : Thunder) = 9/10
    p(s : after(e, a)) = 2/3
    f = {a ↦ e}
""")


@pytest.mark.parametrize("seed", range(40))
def test_random_types_in_random_dependent_models(seed):
    draw = random.Random(seed)
    text, worlds = oracle.random_network(draw)
    model = Model.parse(text)
    assert Model.parse(str(model)) == model

    def weight(test):
        return sum(chance for world, chance in worlds.items() if test(world))

    for _ in range(6):
        kind, other, thing = (
            oracle.random_type(draw),
            oracle.random_type(draw),
            draw.choice(oracle.OBJECTS),
        )
        first, second, name = (
            oracle.notation(kind).replace("not ", "¬"),
            oracle.notation(other).replace("not ", "¬"),
            oracle.object_notation(thing),
        )
        exists, judged = model.p(first), model.p(f"{name} : {first}")
        assert exists == weight(lambda w: oracle.is_inhabited(kind, w)), first
        assert judged == weight(lambda w: oracle.is_of(thing, kind, w)), (name, first)
        assert 0 <= judged <= exists <= 1
        assert model.p(f"not {first}") == 1 - exists
        assert model.p(f"{first} or not {first}") == 1
        meet, join = (model.p(f"{name} : {first} {sign} {second}") for sign in ("and", "or"))
        assert meet + join == judged + model.p(f"{name} : {second}")
        assert model.p(f"({first} and {second}) and A") == model.p(f"{second} and (A and {first})")
        if term(first).is_subtype(second):
            assert all(
                oracle.is_of(thing, other, w) for w in worlds if oracle.is_of(thing, kind, w)
            )
            assert judged <= model.p(f"{name} : {second}")
        if whole := weight(lambda w: oracle.is_inhabited(other, w)):
            both = weight(lambda w: oracle.is_inhabited(kind, w) and oracle.is_inhabited(other, w))
            assert model.p(first, given=second) == both / whole
        assert Model.parse(text).p(first) == exists


@pytest.mark.parametrize("seed", range(4))
def test_the_distribution_over_worlds(seed):
    text, worlds = oracle.random_network(random.Random(seed))
    model = Model.parse(text)
    found = model.worlds()
    assert sorted(found.values()) == sorted(worlds.values())
    query = "[x : A or B, y : q(x)]"
    assert found.marginal(lambda world: world.holds(query)).get(True, 0) == model.p(query)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("a : A and A", R(3, 5)),
        ("a : A or A", R(3, 5)),
        ("a : A and B", R(3, 10)),
        ("a : A or B", R(4, 5)),
        ("a : (B or C) and B", R(1, 2)),
        ("a : (B or C) and (B or D)", R(5, 8)),
        ("a : (B and C) or (B and D)", R(3, 8)),
        ("a : B | a : B or C", R(2, 3)),
        ("P(a : B | a : B or C)", R(2, 3)),
        ("a : A'", R(2, 5)),
        ("a : A, a : B | a : C", R(3, 10)),
        ("<a, a> : List(A)", R(3, 5)),
        ("List(Bot)", 1),
        ("Bot", 0),
        ("[x = a] : Rec", 1),
        ("a : Rec", 0),
        ("[x : A] : RecType", 1),
        ("A : RecType", 0),
        ("A : Type", 1),
        ("[x = a : A, y = x : B]", R(3, 10)),
    ],
)
def test_small_cases(query, expected):
    assert Model({"a : A": 0.6, "a : B": 0.5, "a : C": 0.5, "a : D": 0.5}).p(query) == expected


def test_records_against_a_dependent_type():
    model = Model.parse("kim, sandy : Ind\nrock : Stone\ns1 : boy(kim)")
    kind = "[c : boy(x), x : Ind]"
    records = ["[x = kim, c = s1, z = q]", "[x = sandy, c = s1]", "[x = kim]", "[x = rock, c = s1]"]
    assert [model.p((record, kind)) for record in records] == [1, 0, 0, 0]


def test_a_record_is_joint_with_its_arguments():
    model = Model({"a : Ind": "1/2", "s : boy(a)": "4/5"})
    assert model.p("[x = a, c = s] : [x : Ind, c : boy(x)]") == R(2, 5)


def test_function_types():
    assert STORM.p("f : Lightning -> Thunder") == R(1, 2) * R(9, 10) * R(4, 5)
    assert STORM.p("{a -> e, b -> e} : Lightning -> Thunder") == R(1, 2) * R(1, 5) * R(9, 10)
    assert STORM.p("f(a) : Thunder", given=["a : Lightning", "f : Lightning -> Thunder"]) == 1
    assert STORM.p("Lightning -> Thunder") == 1 - R(3, 5) * R(1, 10)
    assert STORM.p("{} : not Lightning") == STORM.p("not Lightning") == R(2, 5)
    assert STORM.p("(λx : Lightning . e) : Lightning -> Thunder") == 1 - R(3, 5) * R(1, 10)


def test_dependent_functions_and_types():
    assert STORM.p("(x : Lightning) -> after(e, x)") == R(4, 5) * (1 - R(1, 2) * R(1, 3))
    assert STORM.p("{a -> s} : (x : Lightning) -> after(e, x)") == R(1, 2) * R(2, 3) * R(4, 5)
    followed = "(λx : Lightning . [y : Thunder, c : after(y, x)])(a)"
    assert STORM.p(followed, given="a : Lightning") == R(3, 5)
    assert STORM.p("[g : Lightning -> Thunder, c : after(g(a), a)]") == R(1, 2) * R(9, 10) * R(2, 3)


@pytest.mark.parametrize(
    "text",
    [
        "[f : [x : Lightning, g : [y : Thunder]], c : after(f.g.y, f.x)]",
        "[x : Lightning, f : [x : Thunder, c : after(x, ⇑x)]]",
        "[f : [x : Lightning] or [x : Thunder], c : after(e, f.x)]",
    ],
)
def test_flattening_and_relabelling_keep_probability(text):
    kind = term(text)
    expected = R(1, 2) * R(2, 3) * (1 if " or " in text else R(9, 10))
    for variant in (kind, kind.flatten(), kind.relabel(f="z"), kind.flatten().unflatten()):
        assert STORM.p(variant) == expected


def test_many_judgements():
    listed = ["a : Lightning", "b : Lightning", "e : Thunder"]
    assert (STORM.p([]), STORM.p_any([])) == (1, 0)
    assert STORM.p(listed) == R(9, 100)
    assert STORM.p_any(listed) == 1 - R(1, 2) * R(4, 5) * R(1, 10)
    assert STORM.p(listed, given="Lightning") == R(9, 100) / R(3, 5)


def test_a_long_chain_and_its_evidence():
    lines = ["p(s0 : Wet) = 1/2"]
    for i in range(1, 400):
        lines += [
            f"p(s{i} : Wet | s{i - 1} : Wet) = 3/4",
            f"p(s{i} : Wet | not s{i - 1} : Wet) = 1/4",
        ]
    lines += [f"p(s{i} : Seen | {no}s{i} : Wet) = 1/3" for i in range(400) for no in ("", "not ")]
    model = Model.parse("\n".join(lines))
    assert model.p("s0 : Wet", given="s399 : Wet") == (1 + R(1, 2) ** 399) / 2
    assert model.p("Wet") == 1 - R(3, 4) ** 399 / 2
    assert model.p([f"s{i} : Seen" for i in reversed(range(400))]) == R(1, 3) ** 400


def test_a_field_may_have_any_of_its_witnesses():
    judgements = ["s1 : boy(kim)", "s2 : smile(kim)", "s3 : smile(kim)"]
    model = Model(dict.fromkeys(judgements, 0.5), individuals=["kim"])
    assert model.p("[x : Ind, c : boy(x), e : smile(x)]") == R(3, 8)
