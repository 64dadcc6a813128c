import pytest

from exact import ExactError, Model

SETTING = """
from exact import *
from exact import printed
model = Model({"a : A": 0.5})
history = History([("s", "A", 0.5), ("s", "B", 0.5)])
"""


@pytest.mark.parametrize(
    ("call", "said"),
    [
        ('Model(individual=["a"])', "did you mean 'individuals'?"),
        ('Model.parse("storm.ttr")', "Model.load"),
        ('Model(declarations="type Time \\n predicate at(Time) \\n s : at(past)")', "past : Time"),
        ("Model.parse()", "call it as Model.parse(text"),
        ('model.threshold("mots")', "did you mean 'most'?"),
        ('model.p("A", given={"a : A": 0.3})', "use revised"),
        ('model.p(Judgement("a", "A", "no"))', "True or False"),
        ('Judgement("a : A")', "call it as Judgement("),
        ('Proposition(situation="s", sit_type="A")', "sit, sit_type"),
        ('History.parse("fruit.history")', "History.load"),
        ('history["s"]', "history.p("),
        ('history.conditional("A")', "call it as History.conditional(type_, given)"),
        ('BayesClassifier(history, ["A"], ["B"])()', "situation, evidence"),
        ('printed.negation("A", model)', "pass a Model first"),
        ('printed.bayes_rule(model, "A", ["B"])', "History(rows)"),
        ('printed.posterior(history, "A", ["B"])', "pass a dict"),
    ],
)
def test_the_hint(call, said):
    scope = {}
    exec(SETTING, scope)
    with pytest.raises(ExactError) as caught:
        eval(call, scope)
    assert said in str(caught.value)


def test_a_dict_as_a_query():
    rows = {"a : A": 0.5, "b : A": "1/2"}
    model = Model(rows)
    assert 4 * model.p_any(rows) == 3
    assert model.p({"a": "A"}, given={"A": True, "b : A": False}) == 1
