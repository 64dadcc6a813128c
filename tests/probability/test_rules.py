import itertools
import pickle
import random
from fractions import Fraction

import pytest
import sympy as sp
from sympy import Rational as R

from exact import ExactError, Model, explain, limits, meaning, worlds_from
from exact.errors import LimitError
from exact.probability.model import compiled
from exact.probability.rules import postulates as certain

PEOPLE = "a, b, c : Ind\n"
DOG_RULES = [
    "for x : Ind, dog(x) → animal(x)",
    "For x:Ind,\n  dog(x) -> animal(x)",
    "for x : Ind, dog(x) => animal(x)",
    "∀x : Ind, not dog(x) or animal(x)",
    "for x : Ind, p(s : animal(x) | s : dog(x)) = 1",
    "for x : Ind, c : dog(x), s : animal(x)",
    "every(dog, animal)",
    "¬[x : Ind, c : dog(x), d : ¬animal(x)]",
]
BACHELOR_RULES = [
    "for x : Ind, bachelor(x) ↔ man(x) ∧ ¬married(x)",
    "for x : Ind, man(x) and not married(x) <-> bachelor(x)",
    "for x : Ind, bachelor(x) iff [c : man(x), d : ¬married(x)]",
    "for x : Ind, p(s : bachelor(x) | s : man(x), not s : married(x)) = 1",
    "for x : Ind, p(s : bachelor(x) | s : man(x) and not s : married(x)) = 1",
]


def postulates(source):
    is_model = isinstance(source, Model)
    read = compiled(source).contents if is_model else certain.read_postulates(source)
    return certain.postulates(read)


def parsed(*lines):
    """The model, which must keep its postulates, and reopen equal."""
    model = Model.parse(PEOPLE + "\n".join(lines))
    assert all(model.p(kind) == 1 for kind in postulates(model))
    assert Model.parse(str(model)) == model == pickle.loads(pickle.dumps(model))
    return model


def test_a_general_row_is_one_row_for_each_individual():
    general = parsed(
        "for x : Ind, p(s : girl(x)) = .5",
        "for x : Ind, p(s : laugh(x) | s : girl(x)) = .8",
        "for x : Ind, p(s : laugh(x) | not s : girl(x)) = q",
    )
    assert general.p("laugh(a)") == R(2, 5) + sp.Symbol("q") / 2
    every, some = meaning("every girl laughs"), meaning("a girl laughs")
    assert general.p(every, given=some) == (R(9, 10) ** 3 - R(1, 2) ** 3) / (1 - R(3, 5) ** 3)
    assert "for x : Ind, p(s : laugh(x) | s : girl(x)) = .8\n" in str(general)
    assert general.substitute({"q": 0.2}).p("laugh(a)") == R(1, 2)
    assert Model.parse(str(general.substitute({"q": 0.2}))).p("laugh(a)") == R(1, 2)
    assert Model(general.judgements) == general


def test_a_case_without_a_row_has_probability_0():
    model = parsed(
        "s1 : girl(a)", "p(s : girl(b)) = .5", "for x : Ind, p(s : laugh(x) | s : girl(x)) = .8"
    )
    assert [model.p(f"s : laugh({x})") for x in "abc"] == [R(4, 5), R(2, 5), 0]


@pytest.mark.parametrize("variables", ["x, y : Ind", "x : Ind, y : Ind", "x : Ind, for y : Ind"])
def test_several_variables(variables):
    model = parsed(f"for {variables}, p(s : see(x, y)) = .5")
    assert model.p("[x : Ind, y : Ind, e : see(x, y)]") == 1 - R(1, 2) ** 9


@pytest.mark.parametrize("rule", DOG_RULES)
def test_every_dog_is_an_animal(rule):
    model = parsed(rule, "s1 : dog(a)", "p(s : dog(b)) = .5", "p(s2 : dog(b)) = .5")
    assert [model.p(f"s : animal({x})") for x in "abc"] == [1, R(3, 4), 0]
    own = parsed(rule, "for x : Ind, p(s1 : dog(x)) = .3", "for x : Ind, p(s : animal(x)) = .5")
    assert [own.p("dog(a)"), own.p("animal(a)")] == [R(3, 10), R(1, 2)]
    assert own.p("dog(a)", given="animal(a)") == R(3, 5)
    with pytest.raises(ExactError, match="lines 2, 3, 4"):
        parsed("p(s1 : dog(a)) = .6", "p(s : animal(a)) = .5", rule)


@pytest.mark.parametrize("rule", BACHELOR_RULES)
def test_a_bachelor_is_an_unmarried_man(rule):
    model = parsed(
        rule,
        "p(s1 : man(a)) = .5\np(s2 : married(a)) = .2\ns3 : man(b)",
        "p(t : glad(a) | s : bachelor(a)) = 1/2\np(t : glad(a) | not s : bachelor(a)) = 0",
        "p(t : glad(c) | not s : bachelor(c)) = 1/3",
    )
    assert [model.p(f"bachelor({x})") for x in "abc"] == [R(2, 5), 1, 0]
    assert model.p("married(a)", given="bachelor(a)") == 0
    assert [model.p("glad(a)"), model.p("glad(c)")] == [R(1, 5), R(1, 3)]


def test_a_definition_works_both_ways():
    model = parsed(
        "for x, y : Ind, left(x, y) just when right(y, x)",
        BACHELOR_RULES[0],
        "p(s : left(a, b)) = .3\np(t : right(a, c)) = .4\np(u : bachelor(a)) = .7",
    )
    asked = ["right(b, a)", "left(c, a)", "left(b, a)", "man(a)"]
    assert list(map(model.p, asked)) == [R(3, 10), R(2, 5), 0, R(7, 10)]


@pytest.mark.parametrize(
    ("rules", "query", "expected"),
    [
        ("for x, y : Ind, see(x, y) → see(y, x)", "see(b, a)", R(1, 2)),
        ("for x, y : Ind, see(x, y) ↔ see(y, x)", "see(c, b)", R(1, 3)),
        ("for x, y : Ind, p(s : see(y, x) | s : see(x, y)) = 1", "see(b, a)", R(1, 2)),
        ("for x, y, z : Ind, see(x, y) ∧ see(y, z) → see(x, z)", "see(a, c)", R(1, 6)),
        (
            "for x, y : Ind, see(x, y) → near(x, y)\nfor x, y : Ind, near(x, y) → near(y, x)\n"
            "for x, y, z : Ind, near(x, y) ∧ near(y, z) → near(x, z)",
            "near(b, b)",
            R(2, 3),
        ),
        ("for x : Ind, busy(x) ↔ [y : Ind, c : see(x, y) ∨ see(y, x)]", "busy(b)", R(2, 3)),
        ("for x : Ind, blind(x) ↔ ¬[y : Ind, c : see(x, y)]", "blind(b)", R(2, 3)),
        ("for x : Ind, dog(x) → pet(x)\nfor x : Ind, see(x, b) → pet(x)", "pet(a)", R(3, 5)),
        ("for x : Ind, pet(x) → loved(x)\nfor x : Ind, dog(x) → pet(x)", "loved(a)", R(1, 5)),
        ("for x : Ind, star(x) ↔ most(dog, λy : Ind . see(y, x))", "star(b)", R(9, 10)),
        ("for x : Ind, dog(x) → ¬cat(x)\np(t : cat(a)) = .4", "dog(a) ∨ cat(a)", R(3, 5)),
        (
            "for x : Ind, exclusive s : dog(x), s : cat(x)\np(t : cat(a)) = .8",
            "¬dog(a) → cat(a)",
            1,
        ),
        (
            "p(s : cat(a)) = .2\np(s : fish(a)) = .3\nfor x : Ind, exclusive s : dog(x), s : cat(x)"
            "\nfor x : Ind, exclusive s : dog(x), s : fish(x)",
            "dog(a) ∨ fish(a)",
            R(1, 2),
        ),
        ("p(a : Dog) = .3\nfor x : Dog, x : Animal ∧ Pet", "a : Pet", R(3, 10)),
        ("p(a : Dog) = .5\nfor x : Dog, p(s : bark(x)) = .5", "bark(a)", R(1, 4)),
        ("t1, t2 : Day\nfor t : Day, p(t : rain(a)) = .5", "rain(a)", R(3, 4)),
        ("p(a : Dog) = .5\nfor x : Dog, animal(x)", "animal(a)", R(1, 2)),
        ("p(l : Lightning) = .1\nLightning → Thunder", "Thunder", R(1, 10)),
        ("for x : Ind, p(s : hop(x)) = .5\nexcept p(s : hop(a)) = .1", "hop(a)", R(1, 10)),
        (
            "for x, y : Ind, p(t : know(x, y)) = .5\nexcept for x : Ind, t : know(x, x)",
            "know(a, a), know(a, b)",
            R(1, 2),
        ),
    ],
)
def test_what_rules_give(rules, query, expected):
    facts = "p(s : see(a, b)) = 1/2\np(s : see(b, c)) = 1/3\np(s : dog(a)) = 1/5"
    assert parsed(facts, rules).p(query) == expected


def test_a_taxonomy_keeps_every_stated_probability():
    chances = {"animal": 50, "plant": 40, "dog": 30, "cat": 15, "tree": 35, "puppy": 10}
    links = ["dog(x) → animal(x)", "cat(x) → animal(x)", "tree(x) → plant(x)", "puppy(x) → dog(x)"]
    links += ["animal(x) → ¬plant(x)", "exclusive s : dog(x), s : cat(x)"]
    rows = [f"p(s : {word}(x)) = {chance}%" for word, chance in chances.items()]
    model = parsed(*(f"for x : Ind, {line}" for line in rows + links if "exclusive" not in line))
    assert {word: 100 * model.p(f"{word}(b)") for word in chances} == chances
    small = parsed(*(f"for x : Ind, {line}" for line in [*rows[:4], *links[:2], links[-1]]))
    assert small.p("dog(a) ∨ cat(a)", given="animal(a)") == R(9, 10)


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ("for x : Ind, f(x) ↔ g(x)\nfor x : Ind, g(x) ↔ ¬f(x)", "circle.*lines 2, 3"),
        ("for x : Ind, ¬f(x) → g(x)\nfor x : Ind, ¬g(x) → f(x)", "circle.*lines 2, 3"),
        (
            "for x : Ind, p(s : f(x) | s : g(x)) = 1\nfor x : Ind, p(s : g(x) | s : f(x)) = 1",
            "circle.*lines 2, 3",
        ),
        ("for x : Ind, p(s : f(x)) = .5\nfor y : Ind, p(s : f(y)) = .6", "two values.*lines 2, 3"),
        ("for x : Ind, p(s : f(x)) = .5\np(s : f(a)) = .6", "two values.*lines 2, 3"),
        ("s : f(a)\nfor x : Ind, f(x) → g(x)\nfor x : Ind, f(x) → ¬g(x)", "lines 2, 3, 4"),
        ("s : f(a)\nfor x : Ind, f(x) → g(x) ∨ h(x)", "cannot hold.*lines 2, 3"),
        ("for x : Dog, p(s : f(x)) = 1.2\ntype Dog", "line 2.*outside"),
        ("for x : Idn, s : f(x)", "unknown basic type 'Idn'"),
        (
            "for x : Ind, p(s : f(x) | s : g(x)) = 1\nfor y : Ind, p(s : f(y) | s : g(y)) = 0",
            "two values.*lines 2, 3",
        ),
        ("for x : Ind, f(x) → g(y)", "unknown individual 'y'"),
        ("for x : Ind, f(x) → f(x, x)", "takes 1 argument"),
        ("for x, x : Ind, s : f(x)", "bound twice"),
        ("for r : [x : Ind], s : f(r.x)", "cannot range"),
        ("f(a)", "neither a judgement nor a postulate"),
        ("s : dog(a)\nfor x : Ind, dgo(x) → animal(x)", "line 3.*'dgo'"),
        ("s : poet(a)\nfor x : Ind, p(s : hum(x) | s : poets(x)) = .5", "'poets'"),
        ("for all x : Ind, s : f(x)", "for x : Ind"),
        ("for x : Ind, r = [y = x]", "cannot depend"),
        ("except for x : Ind, f(x) → g(x)", "only a row"),
    ],
)
def test_bad_rules_name_their_lines(lines, words):
    with pytest.raises(ExactError, match=words):
        Model.parse(PEOPLE + lines)


def test_rows_that_overlap_keep_their_values_under_a_postulate():
    model = parsed(
        "p(s : c(a)) = .5\np(s : d(a)) = .5\np(s : e(a)) = .4",
        "for x : Ind, p(s : f(x) | s : c(x)) = .3\nfor x : Ind, p(s : f(x) | s : d(x)) = .3",
        "for x : Ind, e(x) ∧ c(x) → ¬f(x)",
    )
    assert model.p("f(a) | c(a)") == model.p("f(a) | d(a)") == R(3, 10)


def test_the_new_words_are_still_names():
    model = Model.parse(
        "for, except, iff : Ind\nfor : see(for, iff)\np(except : for(for)) = .5\nf = [iff = for]"
    )
    assert model.p("except : for(for), for : see(for, iff)") == R(1, 2)
    assert Model.parse(str(model)) == model


def test_a_certain_meet():
    model = parsed("d : A ∧ B and C")
    assert model == parsed("d : A\nd : B\nd : C") and "d : A ∧ B ∧ C\n" in str(model)
    assert Model.parse(str(model.revised({"d : B": 0.5}))).p("d : A ∧ B") == R(1, 2)


def test_revising_rules():
    model = parsed("for x : Ind, p(s : hop(x)) = .5", "for x : Ind, hop(x) → move(x)")
    revised = model.revised({"s : hop(a)": 0.1}, individuals=["d"])
    assert [revised.p("move(a)"), revised.p("move(d)")] == [R(1, 10), R(1, 2)]
    assert Model.parse(str(revised)) == revised == Model(revised.judgements) != model
    again = revised.revised({"for y : Ind, s : hop(y)": 0.25})
    assert again.p("move(a)") == R(1, 4) and str(again).count("p(s : hop") == 1


@pytest.mark.parametrize("usual", [R(9, 10), 1])
@pytest.mark.parametrize(
    "exception",
    [
        "for x : Ind, p(s : fly(x) | s : penguin(x))",
        "for x : Ind, p(s : fly(x) | s : bird(x), s : penguin(x))",
        "for x : Ind, c : penguin(x), p(s : fly(x))",
        "p(s : fly(a) | s : penguin(a))",
    ],
)
@pytest.mark.parametrize("general", ["s : fly(x) | s : bird(x)", "s : fly(x)"])
def test_a_general_row_stands_where_its_exception_does_not_apply(usual, exception, general):
    lines = "s : bird(a)\np(s : penguin(a)) = .01", f"for x : Ind, p({general}) = {usual}"
    key = exception if exception.startswith("for") else exception[2:-1]
    revised = parsed(*lines).revised({key: 0.2})
    for model in parsed(*lines, f"except {exception} = .2"), revised, Model.parse(str(revised)):
        assert model.p("fly(a)") == R(99, 100) * usual + R(1, 500)
        assert model.p("fly(a)", given={"s": "penguin(a)"}) == R(1, 5)


def test_a_general_row_does_not_erase_the_rest_of_a_particular_one():
    model = parsed("p(s : fly(a)) = .9\np(s : penguin(a)) = .5")
    table = {"for x : Ind, s : fly(x) | s : penguin(x)": 0.1}
    with pytest.raises(ExactError, match="two values"):
        model.revised(table)
    table["for x : Ind, s : fly(x) | not s : penguin(x)"] = 0.5
    assert model.revised(table).p("fly(a)") == R(3, 10)


def test_worlds_keep_the_rules():
    rules = f"a : Ind\n{BACHELOR_RULES[0]}\nfor x : Ind, p(s : man(x)) = .5\n"
    worlds = worlds_from(["s : man(a)", "t : married(a)"], rules)
    assert [name for name, world in worlds.items() if world.holds("bachelor(a)")] == ["TF"]
    model = Model.parse(rules + "p(t : married(a)) = .2")
    assert model.worlds().marginal(lambda world: world.holds("bachelor(a)"))[True] == R(2, 5)
    reasons = " ".join(str(explain(model, "bachelor(a)")).split())
    assert "not t : married(a) (line 4)" in reasons and f"{BACHELOR_RULES[0]}' (line 2)" in reasons


def test_postulates_as_types():
    expected = ["¬[x : Ind, c1 : dog(x), c2 : ¬animal(x)]"]
    assert [str(kind) for kind in postulates(DOG_RULES[0])] == expected
    assert [str(kind) for kind in postulates([DOG_RULES[4], "kim : Ind"])] == expected
    assert len(postulates("for x : Dog, x : Animal")) == 1
    assert len(postulates(BACHELOR_RULES[0])) == 2
    assert len(postulates("for x : Ind, dog(x) → know(x, kim)")) == 1
    assert postulates("for x : Ind, p(s : f(x) | s : g(x)) = .5") == []


def test_only_related_pairs_are_written_out():
    people = ", ".join(f"i{n}" for n in range(1000)) + " : Ind\n"
    model = Model.parse(people + "s : left(i1, i2)\nfor x, y : Ind, left(x, y) ↔ right(y, x)")
    assert model.holds("right(i2, i1)")
    lonely = model.revised(declarations="for x : Ind, lonely(x) ↔ ¬[y : Ind, c : left(y, x)]")
    assert lonely.holds("lonely(i1)") and not lonely.holds("lonely(i2)")
    with pytest.raises(LimitError, match="line 2"):
        Model.parse(people + "for x, y : Ind, p(s : see(x, y)) = .5")


def test_a_model_that_opens_keeps_its_postulates_and_its_probabilities():
    chance, opened = random.Random(15), 0
    shapes = [
        "{} → {}",
        "{} → ¬{}",
        "{} ∧ {} → {}",
        "{} ∨ {} → {}",
        "{} ↔ {} ∧ ¬{}",
        "{} ↔ {} ∨ {}",
    ]
    for _ in range(120):
        stated = {
            f"{chance.choice('st')} : {word}(a)": Fraction(chance.randint(0, 10), 10)
            for word in chance.choices("fghij", k=3)
        }
        lines = [f"p({judgement}) = {value}" for judgement, value in stated.items()]
        rules = [
            chance.choice(shapes).format(*(f"{word}(x)" for word in chance.sample("fghij", 3)))
            for _ in range(chance.randint(1, 3))
        ]
        lines += [f"for x : Ind, {rule}" for rule in rules]
        try:
            model = Model.parse("\n".join(["a : Ind", *lines]))
        except ExactError as error:
            assert "line" in str(error)
            continue
        opened += 1
        assert all(model.p(kind) == 1 for kind in postulates(model)), lines
        assert {judgement: model.p(judgement) for judgement in stated} == stated, lines
        reversed_ = Model.parse("\n".join([*lines[::-1], "a : Ind"]))
        for pair in itertools.combinations(stated, 2):
            assert model.p(list(pair)) == reversed_.p(list(pair)), lines
    assert opened > 60


def test_a_property_is_one_without_a_look_at_each_individual():
    people = ", ".join(f"i{n}" for n in range(1000)) + " : Ind\ns : boy(i0)"
    with limits(steps=100):
        assert Model.parse(people).holds("(λr : [x : Ind] . [e : boy(r.x)]) : Ppty")
