"""Words and rules that collide: nothing is lost, and nothing is taken for something else."""

import random
from pathlib import Path

import pytest

from exact import ExactError, Fragment, Model, limits, readings, term
from exact.errors import AmbiguityError, LimitError

RICH = Path(__file__).parents[1] / "data" / "rich1.lexicon"


@pytest.mark.parametrize(
    "line",
    """noun mouse, mice; noun person, people; noun fireman, firemen; noun wife, wives
    noun city, cities; noun cactus, cacti; noun criterion, criteria; noun ox, oxen
    noun sheep, sheep; noun quiz, quizzes; noun mother-in-law, mothers-in-law; noun dogs, dog
    noun Mann, Männer; noun Apfel, Äpfel; noun gatto, gatti; noun Frau, Frauen; noun ev, evler
    noun кошка, кошки; noun cheval, chevaux; noun luz, luces; verb go, goes, went
    verb runs, run, ran; verb bellen, bellt; verb laufen, läuft; verb parler, parlent
    verb die, dying; verb stop, stopped; verb understand, understood""".replace("\n", ";").split(
        ";"
    ),
)
def test_forms_of_one_word(line):
    kind, forms = line.split(maxsplit=1)
    first, *later = forms.split(", ")
    fragment = Fragment.parse(line)
    for form in later:
        found = fragment.meaning(form, "N" if kind == "noun" else "VP")
        assert found == term(f'λr : [x : Ind] . [e : "{first.lower()}"(r.x)]')


@pytest.mark.parametrize(
    ("line", "sentence"),
    [
        ("noun dog, donkey", "a donkey smiles"),
        ("noun dog, dogs, dogma", "a dogma smiles"),
        ("noun car, carpet", "a carpet smiles"),
        ("noun car, cat", "a cat smiles"),
        ("noun plane, plant", "a plant smiles"),
        ("noun кошка, корова", "a корова smiles"),
        ("noun sheep, smoke", "a smoke smiles"),
        ('noun "ice cream", "ice cube"', "an ice cube smiles"),
        ("verb walk, wave", "Kim wave"),
        ("verb sing, sink", "Kim sink"),
        ("transitive love, loathe", "Kim loathe Sandy"),
        ('transitive "look at", "look for"', "Kim look for Sandy"),
        ("habit run, runs, read, running", "Kim read"),
        ("habit drink, drank, drinks, drinking", "Kim drinks"),
    ],
)
def test_another_word_is_refused_when_used_until_it_is_vouched_for(line, sentence):
    fragment = Fragment.parse(line)
    assert fragment.meaning("Kim smiles") == term("[e : smile(kim)]")
    with pytest.raises(ExactError, match=r"(?s)line 1 of the fragment.*end the line with = "):
        fragment.meaning(sentence)
    assert "it(" in str(fragment.extended(f"{line} = it").meaning(sentence))


def test_a_listed_adjective_is_its_own_word():
    found = Fragment.parse("adjective big, bitter").meaning("a bitter boy smiles")
    assert "bitter(" in str(found) and "big" not in str(found)


@pytest.mark.parametrize("seed", range(15))
def test_each_meaning_given_is_one_reading_in_any_order(seed):
    draw = random.Random(seed)
    nouns = {
        "noun bank": "bank",
        "noun bank = shore": "shore",
        "noun BANK = shore": "shore",
        "noun band, bank = band": "band",
        "noun banjo, bank": None,
    }
    rules = {"S1": "{0}", "(λT : RecType . T)(S1)": "{0}", "S2": "{1}", "[e : ¬S2]": "[e : ¬{1}]"}
    words, bodies = ["noun bank", *draw.sample(list(nouns), 3)], draw.sample(list(rules), 3)
    lines = [*words, *(f'S -> S "but" S = {body}' for body in bodies)]
    draw.shuffle(lines)
    cut = draw.randrange(len(lines))
    fragment = Fragment.parse("\n".join(lines[:cut])).extended("\n".join(lines[cut:]))
    senses = {term(f"λr : [x : Ind] . [e : {nouns[w]}(r.x)]") for w in words if nouns[w]}
    sides = "[e : smile(kim)]", "[e : laugh(kim)]"
    joined = {term(rules[body].format(*sides)) for body in bodies}
    for phrase, category, expected in (
        ("bank", "N", senses),
        ("Kim smiles but Kim laughs", "S", joined),
    ):
        found = [reading.type for reading in fragment.readings(phrase, category)]
        assert len(found) == len(expected) and set(found) == expected
        if len(expected) > 1:
            with pytest.raises(AmbiguityError):
                fragment.meaning(phrase, category)


def test_equivalent_readings_are_one_meaning():
    fragment = Fragment.parse("NP -> Det N")
    for sentence in ("a boy smiles", " and ".join(["a boy knows every girl"] * 20)):
        assert fragment.meaning(sentence) == Fragment().meaning(sentence)
    assert fragment.meaning("a boy", "NP") == Fragment().meaning("a boy", "NP")
    either = Fragment.parse('S -> S "plus" S = [e : S1 ∨ S2]\nS -> S "plus" S = [e : S2 ∨ S1]')
    found = either.meaning("Kim smiles plus Kim laughs")
    assert found.is_equivalent(either.meaning("Kim smiles or Kim laughs"))


def test_one_odd_reading_among_many_is_found():
    senses = [f"[e : smile(kim)]{' ∧ Rec' * count}" for count in range(12)]
    senses[2] = "[e : laugh(kim)]"
    fragment = Fragment.parse("\n".join(f"S yes = [a : {sense}]" for sense in senses))
    with pytest.raises(AmbiguityError):
        fragment.meaning("yes")


def test_letters_tell_words_apart_and_case_does_not():
    fragment = Fragment.parse("noun Masse\nnoun Maße\nnoun Straße\nname İpek, ışık\nnoun CITY")
    assert fragment.meaning("cities", "N") == fragment.meaning("city", "N")
    for typed, name in [("Masse", "masse"), ("Maße", "maße"), ("STRASSE", "straße")]:
        assert fragment.meaning(typed, "N") == term(f"λr : [x : Ind] . [e : {name}(r.x)]")
    assert fragment.meaning("Işık smiles") == term("[e : smile(ışık)]")
    model = Model.parse("ipek : Ind\np(s : smile(ipek)) = 1/2")
    assert {model.p(fragment.meaning(f"{n} smiles")) * 2 for n in ("İpek", "ipek", "İPEK")} == {1}


@pytest.mark.parametrize(
    ("phrase", "category", "expected"),
    [
        ("mice", "N", "λr : [x : Ind] . [e : mouse(r.x)]"),
        ("Hunde", "N", "λr : [x : Ind] . [e : dog(r.x)]"),
        ("Weg", "N", "λr : [x : Ind] . [e : straße(r.x)]"),
        ("Straße", "N", "λr : [x : Ind] . [e : straße(r.x)]"),
        ("small cat", "N'", "λr : [x : Ind] . [restr : [e : cat(r.x)], e : small(r.x)]"),
        ("Rex looks at Mary Ann", "S", "[e : look_at(rex, mary_ann)]"),
        ("İpek swam", "S", "[e : swim(ipek, past)]"),
        ("Rex gives Kim Fido", "S", "[e : give(rex, kim, fido)]"),
        ("Fido stays at home", "S", "[e : at(fido, home)]"),
        ("Rex barks but Fido sleeps", "S", "[a : [e : bark(rex)], b : [e : sleep(fido)]]"),
        ("no cat barks", "S", "[e : no(cat, bark)]"),
        ("few cats bark", "S", "[e : few(cat, bark)]"),
    ],
)
def test_a_rich_file_of_the_first_release_keeps_its_meanings(phrase, category, expected):
    declarations = """predicate cat(Ind), bark(Ind)
        quantifier no : both = 0
        quantifier few : both < threshold * total"""
    assert Fragment.load(RICH).meaning(phrase, category) == term(expected, declarations)


def test_the_work_of_a_parse_that_fails_is_metered():
    with limits(steps=2000), pytest.raises(LimitError, match="parsing"):
        readings("Kim smiles and Kim laughs or " * 15)


@pytest.mark.parametrize("lines", ["noun ipek\ntransitive İpek", "transitive İpek\nnoun ipek"])
def test_a_dotted_capital_may_have_another_arity(lines):
    fragment = Fragment.parse(lines)
    assert fragment.meaning("ipek", "N") == term("λr : [x : Ind] . [e : ipek(r.x)]")
    assert fragment.meaning("Kim İpek Sandy") == term("[e : i\u0307pek(kim, sandy)]")
