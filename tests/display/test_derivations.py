import pickle
from xml.etree import ElementTree

from exact import Fragment, latex, meaning, readings, term
from exact.cli import main


def test_each_step_marks_one_redex_and_starts_its_line():
    steps = readings("every boy knows a green girl")[0].steps
    shown = repr(steps)
    assert shown.count("«") == shown.count("»") == len(steps) - 1
    assert sum(line.startswith("→β  ") for line in shown.splitlines()) == len(steps) - 1
    assert all(line.startswith("→β") for line in shown.splitlines() if "→β" in line)
    assert "⟦knows⟧(⟦a⟧(⟦green⟧(⟦girl⟧)))" in shown and "every(boy, " in shown
    assert latex(steps).count(r"\underline{") == len(steps) - 1
    assert repr(pickle.loads(pickle.dumps(steps))) == shown


def test_the_full_form_is_the_notation():
    steps = readings("most boys smile")[0].steps
    text = " ".join(repr(steps.full()).replace("«", "").replace("»", "").split())
    assert tuple(term(line) for line in text.split("→β")) == steps


def test_of_two_copies_only_the_first_is_marked():
    steps = term("(λy : Ind . know(y, y))((λx : Ind . x)(kim))").steps()
    assert repr(steps).splitlines()[1] == "→β  know(«(λx : Ind . x)(kim)», (λx : Ind . x)(kim))"


def test_an_abbreviation_reads_back():
    for sentence in ("every boy smiles", "most green imaginary boys laugh"):
        assert "λ" not in repr(meaning(sentence))
        assert term(repr(meaning(sentence))) == meaning(sentence)
    assert "λ" in repr(meaning("every boy knows Kim"))


def test_a_tree_is_drawn_with_its_words_as_text():
    fragment = Fragment.parse('Vi "a<b & 100% $x_1$" = λr : [x : Ind] . [e : smile(r.x)]')
    tree = fragment.readings("Kim a<b & 100% $x_1$")[0].tree
    texts = [node for node in ElementTree.fromstring(tree.svg()) if node.tag.endswith("text")]
    labels = {node.text: (float(node.get("x")), float(node.get("y"))) for node in texts}
    word = tree.daughters[1].words
    assert labels.keys() == {"S", "NP", "Nprop", "Kim", "VP", "Vi", word} and "<" in word
    assert labels["Kim"][0] < labels["S"][0] < labels[word][0] and labels["S"][1] < labels["NP"][1]
    assert "<b" not in tree._repr_html_()
    source = tree.forest(meanings=True)
    assert r"\&" in source and source.count("{") == source.count("}")


def test_the_command_numbers_readings_as_python_does(capsys):
    main(["parse", "--wide", "every boy doesn't smile"])
    out = capsys.readouterr().out
    assert "Reading 0: every > not" in out and "Reading 1: not > every" in out
