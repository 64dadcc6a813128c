import functools
import itertools
import pickle
from pathlib import Path

import pytest

from exact import ExactError, Fragment, Model, meaning, readings, term
from exact.errors import AmbiguityError, LimitError, ManyErrors

BOY = "λr : [x : Ind] . [e : boy(r.x)]"
EVERY = f"[e : every({BOY}, λr1 : [x : Ind] . [e : know(r1.x, sandy)])]"
STORED = Fragment.load(Path(__file__).parents[1] / "data" / "format1.lexicon")


@pytest.mark.parametrize(
    ("phrase", "category", "expected"),
    [
        ("Kim smiles", "S", "[e : smile(kim)]"),
        ("a boy smiles", "S", "[x : Ind, restr : [e : boy(⇑x)], e : [e : smile(⇑x)]]"),
        ("every boy", "NP", f"λP : Ppty . [e : every({BOY}, P)]"),
        ("knows Sandy", "VP", "λr1 : [x : Ind] . [e : know(r1.x, sandy)]"),
        ("every boy knows Sandy", "S", EVERY),
        ("every boy knows Sandy and Kim smiles", "S", f"[e1 : {EVERY}, e2 : [e : smile(kim)]]"),
        ("Kim smiles or Kim laughs", "S", "[e : [e : smile(kim)] ∨ [e : laugh(kim)]]"),
        ("it's not true that Kim smiles", "S", "[e : ¬[e : smile(kim)]]"),
        ("green imaginary boy", "N'", "λr : [x : Ind] . [e : green(r.x, imaginary(boy))]"),
        (
            "a boy knows a girl",
            "S",
            "[x : Ind, restr : [e : boy(x)], e : [x : Ind, "
            "restr : [e : girl(x)], e : [e : know(⇑⇑x, ⇑x)]]]",
        ),
    ],
)
def test_the_papers_derivations(phrase, category, expected):
    assert meaning(phrase, category=category) == term(expected)


def test_steps():
    reading = readings("Kim smiles")[0]
    smiles = "(λr : [x : Ind] . [e : smile(r.x)])"
    expected = [f"(λP : Ppty . P([x = kim])){smiles}", f"{smiles}([x = kim])", "[e : smile(kim)]"]
    assert list(reading.steps) == list(map(term, expected))
    assert str(reading.tree) == "[S [NP [Nprop Kim]] [VP [Vi smiles]]]"
    longer = readings("most green boys see a girl or John did not stop smoking")[0]
    assert all(term(str(step)) == step for step in longer.steps)
    assert longer.steps[-1] == longer.type == pickle.loads(pickle.dumps(longer)).type


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("Most BOYS smile.", "most boy smiles"),
        ("  An imaginary girl\tlaughs !\n", "a imaginary girl laughs"),
        ("It’s not true that Kim smiles", "it is not true that kim smiles"),
        ("It isn't true that Kim smiles", "it's not true that Kim smiles"),
        ("“Kim smiles, and Sandy laughs.”", "(Kim smiles) and (Sandy laughs)"),
        ("John DIDN’T stop smoking?", "it's not true that John stopped smoking"),
        ("John doesnt smoke", "John does not smoke"),
        ("John's never smoked", "John has never smoked"),
        ("Kim doesn't know Sandy", "it's not true that Kim knows Sandy"),
        ("((Kim) (knows (a (green boy))))", "Kim knows a green boy"),
    ],
)
def test_sentences_as_people_type_them(typed, plain):
    assert meaning(typed) == meaning(plain)


@functools.cache
def trees(words):
    """Every bracketing, with a repeated connective flattened."""
    found = {"S"} if words == ("S",) else set()
    if words[0] == "not":
        found |= {("not", tree) for tree in trees(words[1:])}
    for at, word in enumerate(words):
        if word in ("and", "or"):
            for pair in itertools.product(trees(words[:at]), trees(words[at + 1 :])):
                found.add(
                    (
                        word,
                        *(
                            part
                            for side in pair
                            for part in (side[1:] if side[0] == word else [side])
                        ),
                    )
                )
    return found


def test_readings_are_counted_as_c13_says():
    spelt = {"S": "Kim smiles", "not": "it's not true that"}
    for connectives in itertools.product(("and", "or"), repeat=3):
        for negated in itertools.product((0, 1), repeat=3):
            clauses = [("not",) * count + ("S",) for count in (*negated, 0)]
            words = (
                sum(((*clause, word) for clause, word in zip(clauses, connectives)), ())
                + clauses[-1]
            )
            found = readings(" ".join(spelt.get(word, word) for word in words))
            assert len(found) == len({reading.type for reading in found}) == len(trees(words))
            assert all(meaning(reading.tree.bracketed()) == reading.type for reading in found[:2])


def test_a_repeated_connective_nests_to_the_right():
    assert meaning("Kim smiles and Kim laughs and Sandy smiles") == meaning(
        "Kim smiles and (Kim laughs and Sandy smiles)"
    )


def test_vast_ambiguity_is_not_listed():
    sentence = " ".join(["Kim smiles and Kim laughs or"] * 20) + " Kim smiles"
    found = readings(sentence)
    assert found.size > 10**15
    assert found[0].type != found[-1].type
    with pytest.raises(AmbiguityError, match="readings"):
        meaning(sentence)
    with pytest.raises(LimitError, match="words"):
        readings("Kim smiles and " * 5000)


@pytest.mark.parametrize(
    ("sentence", "column", "words"),
    [
        ("Kim smils", 5, "'smiles'"),
        ("Kim Sandy", 5, "cannot come here"),
        ("Kim knows", 10, "too soon"),
        ("", 1, "no sentence"),
        ("Kim (smiles", 12, ")"),
    ],
)
def test_bad_sentences(sentence, column, words):
    with pytest.raises(ExactError) as caught:
        meaning(sentence)
    assert caught.value.column == column
    assert words in str(caught.value)


def test_a_stored_fragment_opens_whole():
    model = Model.parse("""
        fido, kim : Ind
        home : Place
        s : dog(fido)
        p(s : big(fido)) = 1/2
        p(s : bark(fido)) = 1/3
        p(s : at(fido, home)) = 1/5
    """)
    assert model.p(meaning("no big dogs bark", STORED)) * 6 == 5
    assert model.p(STORED.meaning("Fido barks and stays at home and barks")) * 15 == 1
    assert STORED.meaning("Fido chases Kim") == term("[e : chase(fido, kim)]")
    assert STORED.meaning("Kim has never drunk") == term(
        "[before : ¬[e : drink(kim, past)], after : ¬[e : drink(kim, now)]]"
    )
    assert STORED.reading("children", "N").tree.content_words == 1
    assert pickle.loads(pickle.dumps(STORED)).meaning("Fido barks") == STORED.meaning("Fido barks")
    with pytest.raises(ExactError, match="unknown word"):
        meaning("Fido barks")


@pytest.mark.parametrize(
    ("condition", "test"),
    [
        ("both = 2", lambda both, total: both == 2),
        ("both >= 1 and both < total", lambda both, total: 1 <= both < total),
        ("1 < both <= 3", lambda both, total: 1 < both <= 3),
        ("total = 2 and both = 2", lambda both, total: total == both == 2),
        ("3 both < total", lambda both, total: 3 * both < total),
        ("not (total - both = 1)", lambda both, total: total - both != 1),
        (
            "both >= 60% * total or total > 3",
            lambda both, total: 5 * both >= 3 * total or total > 3,
        ),
        ("total > 0 and both = total", lambda both, total: 0 < both == total),
        ("both = total / 2", lambda both, total: 2 * both == total),
    ],
)
@pytest.mark.parametrize("certain", [False, True])
def test_a_quantifier_of_ones_own(condition, test, certain):
    fragment = Fragment.parse(
        f"quantifier q : {condition}\nDet q = λA : Ppty . λB : Ppty . [e : q(A, B)]"
    )
    table = {f"s : smile({a})": 0.5 for a in "abcd"} | {
        f"s : boy({a})": 1 if certain else 0.5 for a in "abcd"
    }
    people = list(itertools.product([(1, 0), (1, 1)] + [(0, 0), (0, 0)] * (not certain), repeat=4))
    expected = sum(test(sum(p[1] for p in world), sum(p[0] for p in world)) for world in people)
    model = Model(table, individuals=list("abcd"), declarations=f"quantifier q : {condition}")
    assert model.p(fragment.meaning("q boys smile")) * len(people) == expected
    assert Model.parse(str(model)).p("q(boy, smile)") * len(people) == expected


def test_another_language_from_nothing():
    hindi = Fragment.parse(
        """
        किम : Ind
        predicate हँसना(Ind)
        category S : RecType
        category N : Ind
        category V : Ind → RecType
        N किम = किम
        V "हँसती है" = λx : Ind . [e : हँसना(x)]
        S -> N V
        """,
        english=False,
    )
    assert hindi.meaning("किम हँसती है") == term("[e : हँसना(किम)]")


def test_homonyms_are_readings():
    assert (
        len(readings("a bank smiles", Fragment.parse("noun bank = shore\nnoun bank = lender"))) == 2
    )


def test_every_bad_entry_is_reported():
    text = """N dog = λr : [x : Ind] . [e : dog(r.x)]
        N cat = λx : Ind . [e : boy(x)]
        Noun2 cow = λr : [x : Ind] . [e : boy(r.x)]
        S -> Det Vt
        N -> Nbar
        quantifier odd : both * both = 1
        noun fine"""
    with pytest.raises(ManyErrors) as caught:
        Fragment.parse(text)
    assert [error.line for error in caught.value.errors] == [1, 2, 3, 4, 5, 6]


def test_lists_of_words():
    fragment = Fragment.parse("name Mary, Bill\nverb go\nquantifier q : total-both=1")
    assert fragment.meaning("Bill goes") == term("[e : go(bill)]")
    with pytest.raises(ExactError, match="forms of one word"):
        Fragment.parse("noun dog, cat")
