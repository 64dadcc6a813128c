"""The wide fragment's words, agreement, refusals, labels and questions."""

import pickle
from pathlib import Path

import pytest

from exact import ExactError, Fragment, interpret, limits, meaning, term
from exact.errors import AmbiguityError, LimitError, ParseError

WIDE = Fragment.wide().extended(
    "noun poet\nnoun goat\nverb hum\ntransitive feed\ntransitive keep\nname Bo\nadjective small"
)


def labels(text, fragment=WIDE):
    return [reading.label for reading in fragment.readings(text)]


@pytest.mark.parametrize(
    "text",
    """Kim smiles; a boy knows a girl; most green boys laugh; every imaginary girl sees Sandy
    Kim smiles and Sandy laughs; it's not true that Kim smiles or Sandy laughs; John smokes
    John smoked; John does not smoke; John did not smoke; John stopped smoking
    John did not stop smoking; John started smoking; John didn't start smoking
    John has always smoked; John has not always smoked; John has never smoked
    John has not never smoked""".replace("\n", ";").split(";"),
)
def test_the_papers_sentences_keep_their_meanings_and_their_cost(text):
    wide, default = WIDE.readings(text)[0], Fragment().readings(text)[0]
    assert (wide.type, wide.tree.content_words) == (default.type, default.tree.content_words)


@pytest.mark.parametrize(
    ("line", "forms"),
    [
        ("verb hum", "hums hummed humming hummed"),
        ("verb cry", "cries cried crying cried"),
        ("verb play", "plays played playing played"),
        ("verb die", "dies died dying died"),
        ("verb agree", "agrees agreed agreeing agreed"),
        ("verb go", "goes went going gone"),
        ("verb run", "runs ran running run"),
        ("verb quit", "quits quit quitting quit"),
        ("verb heat", "heats heated heating heated"),
        ("verb overeat", "overeats overate overeating overeaten"),
        ("verb behave", "behaves behaved behaving behaved"),
        ("verb rebel", "rebels rebelled rebelling rebelled"),
        ("verb panic", "panics panicked panicking panicked"),
        ("verb fuss", "fusses fussed fussing fussed"),
        ("verb glip, glips, glap, glipping, glup = glip", "glips glap glipping glup"),
    ],
)
def test_a_verb_has_all_its_forms(line, forms):
    fragment, verb = Fragment.wide().extended(line), line.split()[1].strip(",")
    third, past, ing, participle = forms.split()
    for said in (third, past, f"is {ing}", f"has {participle}", f"did {verb}", f"will {verb}"):
        assert fragment.meaning(f"Kim {said}") == term(f"[e : {verb}(kim)]")


@pytest.mark.parametrize(
    "pair",
    """city cities; donkey donkeys; box boxes; woman women; human humans; grandchild grandchildren
    sheep sheep; wolf wolves; roof roofs; hero heroes; piano pianos; thesis theses; person people
    criterion criteria; baron barons; mother-in-law mothers-in-law""".replace("\n", ";").split(";"),
)
def test_a_noun_has_its_plural(pair):
    one, many = pair.split()
    fragment = Fragment.parse(f"noun {one}", wide=True)
    assert fragment.meaning(f"all {many} smile") == fragment.meaning(f"every {one} smiles")


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Kim isn’t small.", "kim is not small"),
        ("Kim's a poet", "Kim is a poet"),
        ("KIM WON'T HUM!", "Kim does not hum"),
        ("The poets arent small", "the poets are not small"),
        ("Two poets hum. They're small.", "2 poets hum; they are small"),
        ("at most 21 poets hum", "at most twenty-one poets hum"),
        ("exactly 1 poet hums", "exactly one poet hums"),
        ("1,205 poets hum", "at least one thousand two hundred and five poets hum"),
        ("If Kim hums, then Bo smiles", "if Kim hums Bo smiles"),
        ("Every poet who hums, smiles", "each poet that hums smiles"),
        ("Kim, Bo, and Sandy hum", "Kim and Bo and Sandy hum"),
        ("the poets' goats hum", "the poets's goats hum"),
        ("Kim hums, Bo hums or Sandy hums", "Kim hums or Bo hums or Sandy hums"),
        ("Kim hums. But Bo smiles.", "Kim hums and Bo smiles"),
        ("Kim gave Bo a goat", "Kim has given a goat to Bo"),
    ],
)
def test_spellings_of_one_sentence(one, other):
    assert WIDE.meaning(one) == WIDE.meaning(other)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("every goat hum", "'every goat' is singular, but 'hum' is plural"),
        ("Kim and Bo hums", "'Kim and Bo' is plural, but 'hums' is singular"),
        ("most poet hums", "'most' is plural, but 'poet' is singular"),
        ("exactly one poets hum", "'exactly one' is singular, but 'poets' is plural"),
        ("a poet who hum smiles", "'poet' is singular, but 'who hum' is plural"),
        ("Kim is poets", "'is' is singular, but 'poets' is plural"),
        ("there are a goat", "'are' is plural, but 'a goat' is singular"),
        ("Kim hums. Bo don't hum.", "'Bo' is singular, but 'do not hum' is plural"),
        ("Kim doesn't hums", "'hums' is a finite form, but here it must be a base form"),
        ("Kim has saw Bo", "must be a past participle"),
        ("Kim humming", "'humming' is an -ing form"),
        ("Kim hums. Her smiles.", "'Her' is accusative"),
        ("Kim feeds", "lacks an object"),
        ("Kim hums again", "need a verb like smoke"),
        ("Kim, a poet hum", "cannot come here"),
        ("2.5 poets hum", "not a whole number"),
        ("Kim and Bo are the poets", "'the poets' would be said of a group"),
        ("The poets are Kim and Bo", "'Kim and Bo' would be said of a group"),
        ("The poet, who hums, smiles", "a side remark"),
        ("Kim will smoke", "only the times past and now"),
        ("Who hums?", "this is a question"),
        ("Not all poets hum. They smile.", "inside the scope of 'not every'"),
        ("At most two poets hum. They smile.", "inside the scope of 'at most 2'"),
        ("No poet hums if she smiles", "say it in a relative clause"),
        ("Kim or Bo hums. They smile.", "use a pronoun that agrees"),
        ("She hums", "'She' has nothing before it"),
        ("No poet keeps a goat. It hums.", "'a goat', which is inside the scope of 'no'"),
        ("Kim doesn't keep a goat. It hums.", "'a goat', which is inside a negation"),
        ("If a goat hums, Kim smiles. It laughs.", "inside a negation or conditional"),
        ("Every poet who keeps no goat feeds it", "'no goat', which is inside the scope of 'no'"),
        ("No poets hum. They smile.", "inside the scope of 'no'"),
        ("Every poet hums. She smiles.", "picks out no one individual"),
        ("Not every goat hums. It smiles.", "inside the scope of 'not every'"),
        ("A poet hums. They smile.", "'A poet', which is singular"),
        ("A boy sees herself", "'A boy', which is masculine"),
        ("Kim feeds her", "another argument of the same word"),
        ("Kim hums. She feeds Kim.", "another argument of the same word"),
        ("A goat hums. She smiles. It laughs.", "another gender"),
    ],
)
def test_a_refusal_names_the_cause(text, message):
    with pytest.raises(ParseError) as caught:
        WIDE.readings(text)
    assert message in str(caught.value)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Every goat doesn't hum", ["every > not", "not > every"]),
        ("Every poet keeps a goat", ["every > a", "a > every"]),
        ("Most poets feed most goats", ["most poets > most goats", "most goats > most poets"]),
        ("A poet keeps a goat. It hums.", ["it = goat", "it = poet"]),
        ("A boy sees a girl. She hums.", ["she = girl"]),
        ("Kim hums. Kim smiles. She sees a goat that sees her.", ["she = Kim, her = Kim"]),
        ("Every poet who keeps a goat feeds it", ["it = goat, strong", "it = goat, weak"]),
        ("Kim sees a poet with Bo", ["Kim sees (a poet with Bo)", "Kim (sees a poet) with Bo"]),
        ("The goats all see a poet", ["all > a", "a > all"]),
        ("There is a goat near every poet", ["a > every", "every > a"]),
        ("Nobody sees nobody", ["nobody 1 > nobody 2", "nobody 2 > nobody 1"]),
        ("A boy sees a boy. He hums.", ["he = boy 1", "he = boy 2"]),
        ("Poets fed their goats", ["poets > their goats, their = Poets"]),
    ],
)
def test_labels(text, expected):
    assert labels(text) == expected


def test_brackets_choose_the_parse_that_a_label_shows():
    for reading in WIDE.readings("Kim sees a poet with Bo near a goat"):
        assert WIDE.meaning(reading.label) == reading.type


def test_a_reflexive_follows_a_pronoun_from_inside_a_quantifier():
    said = WIDE.meaning("Kim hums. She sees every goat of herself.")
    assert said == WIDE.meaning("Kim hums. Kim sees every goat of Kim.")


def test_declared_genders_settle_pronouns():
    text = "A poet keeps a goat. She feeds it."
    assert labels(text, WIDE.extended("neuter goat")) == ["she = poet, it = goat"]
    with pytest.raises(AmbiguityError, match="1: she = goat, it = poet"):
        WIDE.meaning(text)


def test_new_words_and_rules():
    fragment = WIDE.extended("""
        preposition "next to"
        ditransitive show
        mass water
        habit drink
        name "Dr. Who", "Apollo 13"
        quantifier all_but_1 : both = total - 1
        Det[plural] "all but #" = λQ : Ppty . λP : Ppty . [e : all_but_1(Q, P)]
        predicate seek(Ind, Quant), want(Ind, Ppty)
        Vt[inflected] seek = λQ : Quant . λr : [x : Ind] . [e : seek(r.x, Q)]
        category Vto : Ppty → Ppty
        Vto[inflected] want = λP : Ppty . λr : [x : Ind] . [e : want(r.x, P)]
        VP -> Vto "to" VP[base]
    """)
    for text, expected in {
        "Dr. Who is next to Apollo 13": "[e : next_to(dr_who, apollo_13)]",
        "Kim has shown Bo to Sandy": "[e : show(kim, sandy, bo)]",
        "Kim sees water": "[x : Ind, restr : [e : water(⇑x)], e : [e : see(kim, ⇑x)]]",
        "Kim drank": "[e : drink(kim, past)]",
        "Kim wants to hum": "[e : want(kim, hum)]",
    }.items():
        assert fragment.meaning(text) == fragment.term(expected)
    declared = "quantifier all_but_3 : both = total - 3"
    assert fragment.meaning("all but 3 boys smile") == term("[e : all_but_3(boy, smile)]", declared)
    for text in ("Kim sought a goat", "Kim wants to feed a goat"):
        narrow, wide = (str(reading.type) for reading in fragment.readings(text))
        assert narrow.startswith("[e : ") and wide.startswith("[x : Ind, restr : [e : goat")
    with pytest.raises(ParseError, match="do not agree in number"):
        fragment.meaning("Kim want to hum")


def test_the_new_lines_take_no_name_from_a_file():
    fragment = Fragment.parse("""
        category Preposition, Mass, feature, neuter : Ppty
        Preposition near = λr : [x : Ind] . [e : boy(r.x)]
        neuter it = λr : [x : Ind] . [e : girl(r.x)]
    """)
    assert fragment.meaning("near", "Preposition") == meaning("boy", category="N")
    assert fragment.meaning("it", "neuter") == meaning("girl", category="N")
    with pytest.raises(ExactError, match="only the wide fragment"):
        Fragment.parse("preposition near")


@pytest.mark.parametrize(
    ("call", "hint"),
    [
        (lambda: meaning("No boy smiles"), "Fragment.wide()"),
        (lambda: meaning("Kim didn't smile"), "Fragment.wide()"),
        (lambda: meaning(["Kim smiles"]), "one string"),
        (lambda: meaning(WIDE, "Kim smiles"), "Fragment.parse"),
        (lambda: WIDE.readings(None), "in a string"),
        (lambda: WIDE.readings("Kim", None), "'NP'"),
        (lambda: WIDE.readings("Kim hums")["every > a"], "numbered from 0"),
        (lambda: WIDE.readings("Kim hums")[:"1"], "numbered from 0"),
        (lambda: WIDE.readings("Kim hums").reaches(None), "numbered from 0"),
        (lambda: WIDE.extended(["noun dog"]), "in one string"),
        (lambda: WIDE.extended("name O'Brien"), "double quotes"),
    ],
)
def test_a_hint_points_the_right_way(call, hint):
    with pytest.raises(ExactError) as caught:
        call()
    assert hint in caught.value.hint


def test_the_fracas_lexicon_opens():
    fragment = Fragment.load(Path(__file__).parents[1] / "data" / "fracas.lexicon", wide=True)
    assert fragment.readings("no Swede who wants to sing music spends time in Europe")


def test_many_readings_are_found_lazily_and_refused_when_counted():
    found = WIDE.readings("Every poet keeps a goat. " * 12)
    assert found[1].type != found[0].type
    with limits(steps=20_000):
        again = WIDE.readings("Every poet keeps a goat. " * 12)
        for _ in range(2):  # a refusal does not leave a short count behind
            with pytest.raises(LimitError, match="listing the readings"):
                len(again)
    assert repr(found).startswith("more than 30 readings")


def test_readings_survive_pickling_and_phrases_have_meanings():
    copy = pickle.loads(pickle.dumps(WIDE.readings("every goat doesn't hum")))
    assert copy[-1].label == "not > every"
    assert interpret("every boy", fragment=WIDE) == meaning("every boy", category="NP")


@pytest.mark.parametrize("fragment", [Fragment(), WIDE], ids=["default", "wide"])
@pytest.mark.parametrize(
    ("text", "kind", "expected"),
    [
        ("Does John smoke?", "polar", "[e : smoke(john, now)]"),
        ("Did John smoke?", "polar", "[e : smoke(john, past)]"),
        ("Is Kim a boy?", "polar", "[e : boy(kim)]"),
        ("Does every boy see Kim?", "polar", "[e : every(boy, see(kim))]"),
        ("Who smiles?", "wh", "λr : [x : Ind] . [e : smile(r.x)]"),
        ("Who does Kim see?", "wh", "λr : [x : Ind] . [e : see(kim, r.x)]"),
        (
            "Which boys smile?",
            "wh",
            "λr : [x : Ind] . [restr : [e : boy(r.x)], e : [e : smile(r.x)]]",
        ),
        (
            "How many boys smile?",
            "count",
            "λr : [x : Ind] . [restr : [e : boy(r.x)], e : [e : smile(r.x)]]",
        ),
    ],
)
def test_questions(fragment, text, kind, expected):
    question = fragment.question(text)
    assert (question.kind, question.term) == (kind, fragment.term(expected))
    with pytest.raises(ExactError):
        fragment.meaning(text)
