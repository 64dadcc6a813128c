"""Each reading of the wide fragment, against truth conditions that know nothing of records."""

import functools
import itertools
import random
from fractions import Fraction

import pytest
from oracles.english import (
    DETERMINERS,
    World,
    counted,
    model_text,
    probability,
    scoped,
    weighted_worlds,
)

from exact import Fragment, Model

WIDE = Fragment.wide().extended(
    "noun poet\nnoun goat\nnoun barn\nverb hum\ntransitive feed\ntransitive keep\nadjective small"
)
PEOPLE = ["kim", "sandy", "c", "d"]
ARITIES = {
    **dict.fromkeys(["poet", "goat", "barn", "hum", "smile", "small"], 1),
    **dict.fromkeys(["feed", "keep", "have", "in"], 2),
    "give": 3,
}


def facts_of(predicates, individuals=PEOPLE):
    return [
        (name, *arguments)
        for name in predicates
        for arguments in itertools.product(individuals, repeat=ARITIES[name])
    ]


@functools.cache
def scene(seed, predicates):
    """A model in which five facts are open, with its worlds."""
    draw = random.Random(seed)
    density = {name: draw.choice([0.3, 0.5, 0.8]) for name in predicates}
    chances = {fact: int(draw.random() < density[fact[0]]) for fact in facts_of(predicates)}
    for name in draw.choices(predicates, k=5):
        chances[draw.choice(facts_of([name]))] = Fraction(draw.randint(1, 10), 11)
    return Model.parse(model_text(PEOPLE, chances)), list(weighted_worlds(PEOPLE, chances))


def check(text, truths, seeds=range(4)):
    found = WIDE.readings(text)
    assert found.size == len(truths)
    assert len({reading.label for reading in found}) == found.size
    for reading, truth in zip(found, truths):
        assert reading.term.normal() == reading.type == WIDE.term(str(reading.type))
        used = tuple(name for name in ARITIES if f"{name}(" in str(found[0].type))
        for seed in seeds:
            model, worlds = scene(seed, used)
            assert model.p(reading.type) == probability(truth, worlds), (reading.label, seed)


def phrase(determiner, noun):
    return f"{determiner} {noun}{'s' * DETERMINERS[determiner][0]}"


@pytest.mark.parametrize("determiner", DETERMINERS)
def test_each_determiner(determiner):
    text = f"{phrase(determiner, 'poet')} hum{'s' * (not DETERMINERS[determiner][0])}"
    meaning = WIDE.meaning(text)
    for total in range(5):
        chances = {("poet", one): int(at < total) for at, one in enumerate(PEOPLE)}
        chances |= {("hum", one): Fraction(1, at + 2) for at, one in enumerate(PEOPLE)}
        worlds = weighted_worlds(PEOPLE, chances)
        expected = probability(lambda w: counted(determiner, w.poets, w.hum), worlds)
        assert Model.parse(model_text(PEOPLE, chances)).p(meaning) == expected


@functools.cache
def varied_worlds():
    draw, found = random.Random(0), []
    for _ in range(500):
        poets, goats = (["p", "q", "r", "s"][: draw.randrange(5)] for _ in range(2))
        rows = {poet: draw.choice([0, 0.2, 0.5, 0.8, 1]) for poet in poets}
        density = draw.choice([None, 0.2, 0.5, 0.8])
        facts = {("poet", one) for one in poets} | {("goat", one) for one in goats}
        facts |= {
            ("feed", p, g) for p in poets for g in goats if draw.random() < (density or rows[p])
        }
        found.append(World(["p", "q", "r", "s"], facts))
    return found


COMMON = ["every", "a", "no", "not every", "most", "two", "exactly one"]


@pytest.mark.parametrize("seed", range(30))
def test_every_order_once_and_the_surface_first(seed):
    draw = random.Random(seed)
    first, second = draw.choice(COMMON), draw.choice(COMMON)
    is_plural, denied = DETERMINERS[first][0], ["not"] * (seed % 2)
    verb = ("don't feed" if is_plural else "doesn't feed") if denied else "feeds"[: 5 - is_plural]
    truths = {}
    for order in itertools.permutations([(first, "poet"), *denied, (second, "goat")]):
        truth = functools.partial(scoped, order, lambda w, poet, goat: w.feed(poet, goat))
        truths.setdefault(tuple(map(truth, varied_worlds())), truth)
    text = f"{phrase(first, 'poet')} {verb} {phrase(second, 'goat')}"
    check(text, list(truths.values()), range(2))


def the(things, test):
    return len(things) == 1 and test(things[0])


def kept(w, poet):
    return [goat for goat in w.goats if w.keep(poet, goat)]


def keepers(w):
    return [poet for poet in w.poets if kept(w, poet)]


def pairs(w):
    return [(poet, goat) for poet in w.poets for goat in kept(w, poet)]


def donkey(determiner, strength, test=lambda w, poet, goat: w.feed(poet, goat)):
    return lambda w: counted(
        determiner, keepers(w), lambda p: strength(test(w, p, g) for g in kept(w, p))
    )


def every_of(things, test):
    return all(map(test, things))


def had(w, owner):
    return [goat for goat in w.goats if w.have(owner, goat)]


def all_and_some(things, test):
    return bool(things) and every_of(things, test)


def fed_by(w, poet):
    return lambda goat: w.feed(poet, goat)


SENTENCES = {
    "The poets are all goats": [lambda w: all_and_some(w.poets, w.goat)],
    "The poets are not all goats": [lambda w: not every_of(w.poets, w.goat)],
    "The poets don't both hum": [lambda w: len(w.poets) == 2 and not every_of(w.poets, w.hum)],
    "Kim and Sandy are both poets": [lambda w: w.poet("kim") and w.poet("sandy")],
    "A poet and a goat both hum": [lambda w: any(map(w.hum, w.poets)) and any(map(w.hum, w.goats))],
    "Kim's goat hums if Kim has a goat": [lambda w: not had(w, "kim") or the(had(w, "kim"), w.hum)],
    "Both poets and goats hum": [
        lambda w: every_of(w.poets + w.goats, w.hum),
        lambda w: counted("both", w.poets, w.hum) and every_of(w.goats, w.hum),
    ],
    "The poets each keep a goat": [
        lambda w: all_and_some(w.poets, lambda p: kept(w, p)),
        lambda w: w.poets and any(all(w.keep(p, g) for p in w.poets) for g in w.goats),
    ],
    "Kim feeds all poets and goats": [
        lambda w: every_of(w.poets + w.goats, fed_by(w, "kim")),
        lambda w: every_of(w.poets, fed_by(w, "kim")) and any(map(fed_by(w, "kim"), w.goats)),
    ],
    "Some (poets and goats) hum": [lambda w: any(map(w.hum, w.poets)) and any(map(w.hum, w.goats))],
    "No (poets, goats and barns) hum": [lambda w: not any(map(w.hum, w.poets + w.goats + w.barns))],
    "Every poet and goat hums": [lambda w: every_of(w.poets + w.goats, w.hum)],
    "A poet and goat hums": [lambda w: any(w.goat(p) and w.hum(p) for p in w.poets)],
    "Small poets and goats hum": [
        lambda w: every_of(filter(w.small, w.poets + w.goats), w.hum),
        lambda w: every_of([*filter(w.small, w.poets), *w.goats], w.hum),
    ],
    "Kim keeps some goats. They hum.": [lambda w: all_and_some(kept(w, "kim"), w.hum)],
    "Kim keeps goats. The goats don't hum.": [
        lambda w: all_and_some(kept(w, "kim"), lambda g: not w.hum(g))
    ],
    "There are goats. Two of them hum.": [lambda w: counted("two", w.goats, w.hum)],
    "Some poets keep goats. They feed them.": [
        lambda w: all_and_some(pairs(w), lambda pair: w.feed(*pair)),
        lambda w: all_and_some(pairs(w), lambda pair: w.feed(*pair[::-1])),
    ],
    "Some poets feed themselves": [lambda w: any(w.feed(p, p) for p in w.poets)],
    "Two poets hum. They keep a goat. It smiles.": [
        lambda w: (
            counted("two", w.poets, w.hum)
            and any(w.smile(g) and all(w.keep(p, g) for p in w.poets if w.hum(p)) for g in w.goats)
        )
    ],
    "The poets don't keep a goat": [
        lambda w: w.poets and not keepers(w),
        lambda w: all_and_some(w.poets, lambda p: kept(w, p) != w.goats),
        lambda w: w.poets and any(not any(w.keep(p, g) for p in w.poets) for g in w.goats),
    ],
    "Poets keep no goat": [lambda w: not keepers(w)],
    "If Kim has a goat, Kim's goat hums": [
        lambda w: not had(w, "kim") or the(had(w, "kim"), w.hum)
    ],
    "If Kim is a poet, the poet hums": [lambda w: not w.poet("kim") or w.hum("kim")],
    "Kim is a poet. The poet hums.": [lambda w: w.poet("kim") and w.hum("kim")],
    "Kim isn't a poet. The poet hums.": [lambda w: not w.poet("kim") and the(w.poets, w.hum)],
    "Kim is a poet. Sandy is the poet.": [lambda w: w.poet("kim") and w.poets == ["sandy"]],
    "A poet hums if she smiles": [
        lambda w: every_of(filter(w.smile, w.poets), w.hum),
        lambda w: any(w.hum(p) or not w.smile(p) for p in w.poets),
    ],
    "Every poet hums, if she smiles": [lambda w: every_of(filter(w.smile, w.poets), w.hum)],
    "Kim feeds a goat if she keeps it": [lambda w: every_of(kept(w, "kim"), fed_by(w, "kim"))],
    "Kim feeds every goat if it hums": [
        lambda w: every_of(filter(w.hum, w.goats), fed_by(w, "kim"))
    ],
    "No poet hums if Kim smiles": [lambda w: not (w.smile("kim") and any(map(w.hum, w.poets)))],
    "If she keeps a goat, Kim hums": [lambda w: w.hum("kim") or not kept(w, "kim")],
    "Kim hums and Sandy hums, or Kim smiles": [
        lambda w: (w.hum("kim") and w.hum("sandy")) or w.smile("kim")
    ],
    "Kim hums, and smiles or is small": [
        lambda w: w.hum("kim") and (w.smile("kim") or w.small("kim"))
    ],
    "There is a poet and a goat": [lambda w: w.poets and w.goats],
    "There is nobody in Kim": [lambda w: not any(w.in_(one, "kim") for one in PEOPLE)],
    "Kim gives a goat itself": [lambda w: any(w.give("kim", g, g) for g in w.goats)],
    "Most of Kim's goats hum": [lambda w: counted("most", had(w, "kim"), w.hum)],
    "Kim's two goats hum": [lambda w: counted("both", had(w, "kim"), w.hum)],
    "One of the two goats hums": [lambda w: len(w.goats) == 2 and any(map(w.hum, w.goats))],
    "Not many goats hum": [lambda w: not counted("many", w.goats, w.hum)],
    "Nobody feeds themselves": [lambda w: not any(w.feed(one, one) for one in PEOPLE)],
    "No poet whose goat hums smiles": [
        lambda w: not any(the(had(w, p), w.hum) and w.smile(p) for p in w.poets)
    ],
    "Kim didn't smile": [lambda w: not w.smile("kim")],
    "Every poet is a goat": [lambda w: every_of(w.poets, w.goat)],
    "Some poets aren't small": [
        lambda w: not every_of(w.poets, w.small),
        lambda w: not any(map(w.small, w.poets)),
    ],
    "Kim is neither a poet nor small": [lambda w: not w.poet("kim") and not w.small("kim")],
    "Kim is the poet": [lambda w: w.poets == ["kim"]],
    "No poet is Sandy": [lambda w: not w.poet("sandy")],
    "The small poet doesn't hum": [
        lambda w: the([p for p in w.poets if w.small(p)], lambda p: not w.hum(p))
    ],
    "The poets don't hum": [lambda w: w.poets and not any(map(w.hum, w.poets))],
    "Poets keep goats": [lambda w: keepers(w) == w.poets],
    "Poets kept goats": [pairs],
    "Kim doesn't keep goats": [lambda w: not kept(w, "kim")],
    "There are at least two small goats": [lambda w: sum(map(w.small, w.goats)) >= 2],
    "There isn't a goat that Kim keeps": [lambda w: not kept(w, "kim")],
    "Everyone who hums feeds nobody or smiles": [
        lambda w: all(
            w.smile(p) or not any(w.feed(p, x) for x in PEOPLE) for p in PEOPLE if w.hum(p)
        )
    ],
    "Every goat Kim doesn't keep hums": [
        lambda w: all(w.hum(g) for g in w.goats if not w.keep("kim", g))
    ],
    "Every poet whom no goat feeds hums": [
        lambda w: all(w.hum(p) for p in w.poets if not any(w.feed(g, p) for g in w.goats))
    ],
    "No goat that hums or that Kim keeps smiles": [
        lambda w: not any(w.smile(g) for g in w.goats if w.hum(g) or w.keep("kim", g))
    ],
    "Every poet in a barn hums": [
        lambda w: all(w.hum(p) for p in w.poets if any(w.in_(p, b) for b in w.barns)),
        lambda w: any(all(w.hum(p) for p in w.poets if w.in_(p, b)) for b in w.barns),
    ],
    "Kim is in no barn": [lambda w: not any(w.in_("kim", b) for b in w.barns)],
    "Kim, Sandy and a poet hum": [
        lambda w: w.hum("kim") and w.hum("sandy") and any(map(w.hum, w.poets))
    ],
    "Kim and Sandy keep a goat": [
        lambda w: kept(w, "kim") and kept(w, "sandy"),
        lambda w: set(kept(w, "kim")) & set(kept(w, "sandy")),
    ],
    "Every poet feeds Kim and Sandy": [
        lambda w: all(w.feed(p, "kim") and w.feed(p, "sandy") for p in w.poets)
    ],
    "Kim doesn't hum or smile": [lambda w: not (w.hum("kim") or w.smile("kim"))],
    "No poet hums but doesn't smile": [lambda w: all(w.smile(p) for p in w.poets if w.hum(p))],
    "Kim keeps and feeds a goat": [lambda w: any(w.feed("kim", g) for g in kept(w, "kim"))],
    "If Kim hums, no poet smiles": [lambda w: not w.hum("kim") or not any(map(w.smile, w.poets))],
    "Kim gave a goat to every poet": [
        lambda w: any(all(w.give("kim", p, g) for p in w.poets) for g in w.goats),
        lambda w: all(any(w.give("kim", p, g) for g in w.goats) for p in w.poets),
    ],
    "Kim was given a goat": [lambda w: any(w.give(x, "kim", g) for g in w.goats for x in PEOPLE)],
    "Every goat is kept by Kim": [lambda w: kept(w, "kim") == w.goats],
    "Every goat was fed": [lambda w: all(any(w.feed(x, g) for x in PEOPLE) for g in w.goats)],
    "Kim's goat hums": [lambda w: the([g for g in w.goats if w.have("kim", g)], w.hum)],
    "Every poet feeds herself": [lambda w: all(w.feed(p, p) for p in w.poets)],
    "No poet who feeds himself hums": [
        lambda w: not any(w.feed(p, p) and w.hum(p) for p in w.poets)
    ],
    "Kim and Sandy feed themselves": [lambda w: w.feed("kim", "kim") and w.feed("sandy", "sandy")],
    "Some poet feeds her goat": [
        lambda w: any(
            the([g for g in w.goats if w.have(p, g)], lambda g: w.feed(p, g)) for p in w.poets
        )
    ],
    "A poet keeps a goat. She feeds it.": [
        lambda w: any(w.feed(p, g) for p, g in pairs(w)),
        lambda w: any(w.feed(g, p) for p, g in pairs(w)),
    ],
    "Kim keeps a goat. It hums. She doesn't feed it.": [
        lambda w: any(w.hum(g) and not w.feed("kim", g) for g in kept(w, "kim"))
    ],
    "A poet keeps a goat. The goat hums.": [lambda w: any(w.hum(g) for _, g in pairs(w))],
    "Every poet keeps a goat and feeds it": [
        lambda w: all(any(w.feed(p, g) for g in kept(w, p)) for p in w.poets)
    ],
    "Every poet keeps a goat. It hums.": [
        lambda w: any(w.hum(g) and all(w.keep(p, g) for p in w.poets) for g in w.goats)
    ],
    "Kim and a poet hum. They smile.": [
        lambda w: w.hum("kim") and w.smile("kim") and any(w.hum(p) and w.smile(p) for p in w.poets)
    ],
    "Two poets hum. They don't smile.": [
        lambda w: (
            counted("two", w.poets, w.hum) and not any(w.hum(p) and w.smile(p) for p in w.poets)
        )
    ],
    "If a poet keeps a goat, she feeds it": [
        lambda w: all(w.feed(p, g) for p, g in pairs(w)),
        lambda w: all(w.feed(g, p) for p, g in pairs(w)),
    ],
    "Every poet who keeps a goat feeds it": [donkey("every", all), donkey("every", any)],
    "Most poets who keep goats feed them": [donkey("most", all), donkey("most", any)],
    "No poet who keeps a goat feeds it": [donkey("no", any), donkey("no", all)],
    "A poet who keeps a goat feeds it": [donkey("a", any)],
    "Every poet who keeps two goats feeds them": [
        lambda w: all(w.feed(p, g) for p, g in pairs(w) if len(kept(w, p)) >= 2)
    ],
    "Every poet who keeps a goat doesn't feed it": [
        donkey("every", all, lambda w, p, g: not w.feed(p, g)),
        donkey("every", any, lambda w, p, g: not w.feed(p, g)),
        donkey("not every", all),
        donkey("not every", any),
    ],
}


@pytest.mark.parametrize("text", SENTENCES)
def test_sentences(text):
    check(text, SENTENCES[text])


def test_a_bare_adjective_of_the_paper_holds_for_some_noun():
    model = Model.parse("kim : Ind\ns : boy(kim)\np(s : green(kim, boy)) = 1/5")
    assert model.p(WIDE.meaning("Kim is green")) == Fraction(1, 5)
    assert model.p(WIDE.meaning("Kim is not a green boy")) == Fraction(4, 5)


def test_a_model_sets_the_threshold_of_many():
    rows = [f"{n} : Ind\ns : poet({n})" for n in "abcde"] + ["s : hum(a)", "s : hum(b)"]
    many = WIDE.meaning("many poets hum")
    assert not Model.parse("\n".join(rows)).holds(many)
    rows += ["quantifier many : both > 1 and both > threshold * total", "threshold many = 1/3"]
    assert Model.parse("\n".join(rows)).holds(many)


def test_knowing_is_believing_what_is_true():
    model = Model.parse("""
        kim, john : Ind
        past, now : Time
        p(s : smoke(john, past)) = 1/3
        p(s : smoke(john, now)) = 1/5
        p(s : believe_that(kim, [e : smoke(john, past)])) = 1/7
    """)
    for text, expected in {
        "Kim thinks that John smoked": Fraction(1, 7),
        "Kim knows John smoked": Fraction(1, 21),
        "Kim doesn't know that John smoked": Fraction(20, 21),
        "Kim thinks that John smokes": 0,
        "John smoked. Someone thinks that he smoked.": Fraction(1, 21),
        "John did not smoke again": Fraction(14, 15),
        "If John smokes again, Kim knows that John smoked": 1 - Fraction(1, 15) * Fraction(6, 7),
    }.items():
        assert model.p(WIDE.readings(text)[0].type) == expected, text
