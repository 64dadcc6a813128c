"""A wrong argument is our error, and its hint points the right way."""

import pytest

from exact import ExactError
from exact.budget import depth_guarded

SETTING = """
table = Table([[1, 3], [2, 2]], u=["a", "b"], w=[1, 2])
coin = Distribution({"heads": "q", "tails": "1 - q"})
model = RSA([1, 2], {"some": [1, 2], "all": [2]})
"""


@pytest.mark.parametrize(
    ("call", "said"),
    [
        ('RSA([1], {"a": [1]}, alhpa=2)', "did you mean 'alpha'?"),
        ("RSA([1])", "call it as RSA(worlds, utterances, "),
        ('RSA([1], {"a": [1]}, truthful="no")', "True or False"),
        ('Latent([1], rule="given")', "did you mean 'role'?"),
        ('model.listener("some", dept=2)', "did you mean 'depth'?"),
        ('model.listener("some", alpha=2)', "pass it to RSA"),
        ('model.speaker("1")', "write 1, not '1'"),
        ('Table([1, 2], ["a", "b"])', "call it as Table(cells, /, **axes)"),
        ('table.at("a")', "too many arguments without a keyword"),
        ('table.sum(axis="u")', "call it as Table.sum(*axes)"),
        ('table.sum(["u", "w"])', "an argument of its own"),
        ('table.distribution().marginal(["u"])', "an argument of its own"),
        ('coin.plot_against("q", None, 1)', "pass a number"),
        ('Distribution(["a"]).plot("title")', "plt.subplots()"),
        ('entails("Kim smiles", "Kim smiles", fragmnet=None)', "did you mean 'fragment'?"),
        ("smoking(alhpa=2)", "did you mean 'alpha'?"),
        ('sentence_rsa(worlds_from("s : A"), [""], alhpa=2)', "did you mean 'alpha'?"),
        ('sentence_rsa(3, [""])', "pass a list"),
        ('sentence_rsa(worlds_from("s : A"), [""], latents=["t"])', "pass {name: values"),
        ('sentence_rsa(worlds_from("s : A"), [[1]])', "a sentence, a reading or a type"),
        ('interpret("Kim smiles", "kim : Ind")', "Model.parse"),
        ("latex(1, script=True)", "did you mean 'any_script'?"),
        ('model.listener("some", 2)', "depth=2"),
        ('entails("Kim smiles", "Kim laughs", "Kim smiles")', "in one list"),
        ('sentence_rsa(Model(), [""])', "model.worlds()"),
        ('meaning("Kim smiles", fragmnt=None)', "did you mean 'fragment'?"),
        ("readings()", "call it as readings(phrase, "),
        ("digits(coin, 3)", "its .digits(3)"),
        ('limit("1/q", ["q"])', "a sympy Symbol or its name"),
        ('conjunctive_limit("n", "1/n")', "the term, then its index"),
        ('prove(("q", ">", 0), wher={})', "did you mean 'where'?"),
        ('monotone("q", {"q": (0, 1)})', "a sympy Symbol or its name"),
        ('monotone("q", "q", direction=[])', "'increasing'"),
        ("Certificate(None)", "Certificate.load"),
        ('Certificate.load(file="claim.json")', "Certificate.load(path)"),
        ('Certificate("{}").statement("1")', "number of seconds"),
        ('floats.vectorise("q", ["q"])', "a sympy Symbol or its name"),
        ('floats.fit(coin, [["heads"]])', "{value: count}"),
        ('floats.choices({"said": ["heads"]}, coin, "said")', "after the model"),
        ('floats.choices(lambda: coin, {"said": [1], "c": [1]}, "said", "c")', "called with c"),
        ('floats.ratings("q", {"slider": [0.2]}, "slider")', "argument: 'noise'"),
    ],
)
def test_the_hint(call, said):
    scope = {}
    exec("from exact import *\nfrom exact import floats" + SETTING, scope)
    with pytest.raises(ExactError) as caught:
        eval(call, scope)
    assert said in str(caught.value)


def test_only_a_call_that_does_not_fit_is_reworded():
    guarded = depth_guarded(lambda items: len(items))
    with pytest.raises(TypeError) as misfit:
        guarded(item=[])
    with pytest.raises(TypeError) as inside:
        guarded(1)
    assert isinstance(misfit.value, ExactError) and not isinstance(inside.value, ExactError)
